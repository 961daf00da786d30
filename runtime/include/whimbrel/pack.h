/* One pack function per type sizes, writes and reads it. */
#ifndef WHIMBREL_PACK_H
#define WHIMBREL_PACK_H

#include <whimbrel/base.h>

typedef struct WhimPacker WhimPacker;

#endif
