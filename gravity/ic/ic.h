/* whimgrav ic: writes initial conditions. */
#ifndef GRAVITY_IC_IC_H
#define GRAVITY_IC_IC_H

#include "io/failure.h"

/* argv[0] is "ic". Call it from the driver. */
bool ic_main(int argc, char **argv, Failure *failure);

#endif
