/* Arrays of two and three dimensions. */
#ifndef WHIMBREL_GRID_H
#define WHIMBREL_GRID_H

#include <whimbrel/array.h>

/* A plain value, like other handles. */
typedef struct WhimGrid {
    WhimCollection all; /* an ordinary array, in which x varies fastest: for broadcasts and balancing */
    WhimPoint shape;    /* 1 along an axis that is not used */
} WhimGrid;

/* Like whim_array. Ends the job if an extent is negative or their product is too large for an array. */
#define whim_grid_2d(Type, nx, ny) whim_grid_create(&whim_type_##Type, nx, ny, 1)
#define whim_grid_3d(Type, nx, ny, nz) whim_grid_create(&whim_type_##Type, nx, ny, nz)
WHIM_API WhimGrid whim_grid_create(const WhimType *type, int64_t nx, int64_t ny, int64_t nz);

/* Like whim_array_with. With a map of the program's own, only the driver may call it, and it runs the
 * scheduler until every worker knows the shape. */
#define whim_grid_with(Type, nx, ny, nz, ...) \
    whim_grid_create_with(&whim_type_##Type, nx, ny, nz, WHIM_TEMPORARY(WhimArrayOptions, __VA_ARGS__))
WHIM_API WhimGrid whim_grid_create_with(const WhimType *type, int64_t nx, int64_t ny, int64_t nz,
                                        const WhimArrayOptions *options);

/* Ends the job if the point is outside the grid. */
#define whim_at_2d(grid, x, y) whim_at_3d(grid, x, y, 0)
WHIM_API WhimChare whim_at_3d(WhimGrid grid, int64_t x, int64_t y, int64_t z);

/* `self` is the pointer that a method received. Any other collection counts as a grid along x. */
WHIM_API WhimGrid whim_grid_of(const void *self);
WHIM_API WhimPoint whim_point(const void *self);
/* The element at an offset, wrapping around the edges. */
WHIM_API WhimChare whim_neighbour(const void *self, int dx, int dy, int dz);
/* Whether the offset stays inside the grid without wrapping. */
WHIM_API bool whim_has_neighbour(const void *self, int dx, int dy, int dz);

#endif
