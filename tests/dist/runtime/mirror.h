/* A chare that lives in a static library, and whose struct its users never see. */
#ifndef TESTS_DIST_RUNTIME_MIRROR_H
#define TESTS_DIST_RUNTIME_MIRROR_H

#include "scenario.h"

typedef struct Mirror Mirror;

/* Replies with the message's own data. */
WHIM_DECLARE_METHOD(Mirror, echo, Done);

#endif
