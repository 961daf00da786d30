/* A grid is an array whose shards know its shape. */
#include "object/creation.h"
#include "object/shard.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <whimbrel/grid.h>

#define SHAPE_FORMAT "%" PRId64 " x %" PRId64 " x %" PRId64

WhimGrid whim_grid_create(const WhimType *type, int64_t nx, int64_t ny, int64_t nz)
{
    return whim_grid_create_with(type, nx, ny, nz, &(WhimArrayOptions){});
}

WhimGrid whim_grid_create_with(const WhimType *type, int64_t nx, int64_t ny, int64_t nz,
                               const WhimArrayOptions *options)
{
    int64_t size;
    if (nx < 0 || ny < 0 || nz < 0 || ckd_mul(&size, nx, ny) || ckd_mul(&size, size, nz))
        whim_abort("a grid of %s cannot be " SHAPE_FORMAT, type->entry.name, nx, ny, nz);
    WhimPoint shape = {nx, ny, nz};
    return (WhimGrid){creation_of_array(type, shape, options), shape};
}

static bool contains(WhimPoint shape, int64_t x, int64_t y, int64_t z)
{
    return x >= 0 && x < shape.x && y >= 0 && y < shape.y && z >= 0 && z < shape.z;
}

WhimChare whim_at_3d(WhimGrid grid, int64_t x, int64_t y, int64_t z)
{
    if (!contains(grid.shape, x, y, z))
        whim_abort("there is no element (%" PRId64 ", %" PRId64 ", %" PRId64 ") in a grid of " SHAPE_FORMAT,
                   x, y, z, grid.shape.x, grid.shape.y, grid.shape.z);
    return whim_at(grid.all, (z * grid.shape.y + y) * grid.shape.x + x);
}

WhimGrid whim_grid_of(const void *self)
{
    const Shard *shard = shard_of(member_of(self));
    return (WhimGrid){shard->collection, shard->shape};
}

WhimPoint whim_point(const void *self)
{
    return point_in(whim_grid_of(self).shape, whim_index(self));
}

static int64_t wrap(int64_t coordinate, int64_t extent)
{
    int64_t remainder = coordinate % extent;
    return remainder < 0 ? remainder + extent : remainder;
}

WhimChare whim_neighbour(const void *self, int dx, int dy, int dz)
{
    WhimGrid grid = whim_grid_of(self);
    WhimPoint at = whim_point(self);
    return whim_at_3d(grid, wrap(at.x + dx, grid.shape.x), wrap(at.y + dy, grid.shape.y),
                      wrap(at.z + dz, grid.shape.z));
}

bool whim_has_neighbour(const void *self, int dx, int dy, int dz)
{
    WhimPoint at = whim_point(self);
    return contains(whim_grid_of(self).shape, at.x + dx, at.y + dy, at.z + dz);
}
