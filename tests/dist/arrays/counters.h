/* Two types with the same state, of which only a Rover can move. */
#ifndef TESTS_DIST_ARRAYS_COUNTERS_H
#define TESTS_DIST_ARRAYS_COUNTERS_H

#include <whimbrel.h>

typedef struct {
    int64_t count;
} Rock;
typedef Rock Rover;

static void rover_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Rover *)object);
}

WHIM_CHARE(Rock);
WHIM_CHARE(Rover, .pack = rover_pack);

#endif
