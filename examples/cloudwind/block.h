/* A block is a box of cells, and an element of a 3D array. */
#ifndef CLOUDWIND_BLOCK_H
#define CLOUDWIND_BLOCK_H

#include "fields.h"

#include <whimbrel.h>

typedef struct {
    Problem problem;
    int64_t cells[3]; /* of the whole box */
    bool has_wind;    /* it blows in through the lower x face; gas may leave through any other */
    bool on_gpu;
} Setup;

typedef struct Block Block;

/* Each of these methods ends in a reduction to `done`. */
typedef struct {
    WhimCallback done;
    int64_t step;
    double ratio; /* the time step over a cell's width */
} Order;

/* Its data is the Setup. */
WHIM_DECLARE_METHOD(Block, block_start, Order);
/* Gives the fastest signal afterwards, as a double: NaN if a cell is no longer gas. */
WHIM_DECLARE_METHOD(Block, block_advance, Order);
/* Gives a uint64_t. */
WHIM_DECLARE_METHOD(Block, block_digest, Order);
/* Its data is the name of a file, which gets the fields after a header of so many bytes. */
enum { HEADER_SIZE = 128 };
WHIM_DECLARE_METHOD(Block, block_write, Order);

#endif
