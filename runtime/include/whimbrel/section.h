#ifndef WHIMBREL_SECTION_H
#define WHIMBREL_SECTION_H

#include <whimbrel/callback.h>

#endif
