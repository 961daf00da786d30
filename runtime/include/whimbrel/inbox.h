#ifndef WHIMBREL_INBOX_H
#define WHIMBREL_INBOX_H

#include <whimbrel/callback.h>

#endif
