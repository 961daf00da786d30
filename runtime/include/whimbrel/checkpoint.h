#ifndef WHIMBREL_CHECKPOINT_H
#define WHIMBREL_CHECKPOINT_H

#include <whimbrel/callback.h>

#endif
