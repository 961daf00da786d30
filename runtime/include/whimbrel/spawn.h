#ifndef WHIMBREL_SPAWN_H
#define WHIMBREL_SPAWN_H

#include <whimbrel/callback.h>

#endif
