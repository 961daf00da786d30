#include "../runtime/scenario.h"

#include <string.h>

enum { OFFSETS = 27 };

typedef struct {
    int greetings;
    WhimCallback done;
} Site;
typedef Site FixedSite;

static void site_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Site *)object);
    /* A pack function may size its arrays from the element's place. */
    EXPECT(whim_point(object).x == whim_index(object) % whim_grid_of(object).shape.x);
}

WHIM_CHARE(Site, .pack = site_pack);
WHIM_CHARE(FixedSite);

static bool same_point(WhimPoint left, WhimPoint right)
{
    return memcmp(&left, &right, sizeof left) == 0;
}

static void count_arrival(Site *self)
{
    if (++self->greetings <= OFFSETS)
        return;
    WhimPoint at = whim_point(self);
    whim_contribute(self, WHIM_GATHER, &at, sizeof at, self->done);
}

typedef struct {
    WhimPoint unwrapped;
    bool inside;
} Greeting;

WHIM_METHOD(Site, site_greet, Greeting)
{
    WhimPoint at = whim_point(self), shape = whim_grid_of(self).shape, aim = args->unwrapped;
    EXPECT((aim.x - at.x) % shape.x == 0 && (aim.y - at.y) % shape.y == 0 && (aim.z - at.z) % shape.z == 0);
    EXPECT(args->inside == same_point(at, aim));
    count_arrival(self);
}

WHIM_METHOD(Site, site_start, Done)
{
    WhimPoint at = whim_point(self);
    for (int offset = 0; offset < OFFSETS; offset++) {
        /* The long stride wraps more than once. */
        int dx = offset % 3 - 1, dy = offset / 3 % 3 - 1, dz = (offset / 9 - 1) * 3;
        whim_send(whim_neighbour(self, dx, dy, dz), site_greet,
                  &(Greeting){{at.x + dx, at.y + dy, at.z + dz}, whim_has_neighbour(self, dx, dy, dz)});
    }
    self->done = args->done;
    count_arrival(self);
}

static void check_grid(WhimGrid grid, WhimPoint shape)
{
    EXPECT(same_point(grid.shape, shape) && grid.all.size == shape.x * shape.y * shape.z);
    WhimFuture *gathered = whim_future();
    whim_broadcast(grid.all, site_start, &(Done){whim_fulfil(gathered)});
    const WhimPoint *points = whim_wait(gathered);
    int64_t index = 0;
    for (int64_t z = 0; z < shape.z; z++)
        for (int64_t y = 0; y < shape.y; y++)
            for (int64_t x = 0; x < shape.x; x++, index++)
                EXPECT(whim_at_3d(grid, x, y, z).index == index &&
                       same_point(points[index], (WhimPoint){x, y, z}));
    whim_future_free(gathered);
}

static void neighbours_find_each_other(void)
{
    check_grid(whim_grid_3d(Site, 3, 2, 5), (WhimPoint){3, 2, 5});
    check_grid(whim_grid_2d(Site, 2, 5), (WhimPoint){2, 5, 1});
    check_grid((WhimGrid){whim_array(Site, 4), {4, 1, 1}}, (WhimPoint){4, 1, 1});
}

WHIM_METHOD(FixedSite, fixed_site_locate, Done)
{
    WhimPoint at = whim_point(self);
    whim_reply(args->done, &at, sizeof at);
}

static void a_grid_need_not_be_movable(void)
{
    WhimFuture *point = whim_future();
    whim_send(whim_at_2d(whim_grid_2d(FixedSite, 3, 7), 1, 5), fixed_site_locate,
              &(Done){whim_fulfil(point)});
    EXPECT(same_point(*(const WhimPoint *)whim_wait(point), (WhimPoint){1, 5, 0}));
    whim_future_free(point);
    EXPECT(whim_grid_3d(FixedSite, 3, 0, 2).all.size == 0);
}

const Scenario scenarios[] = {
    SCENARIO(neighbours_find_each_other),
    SCENARIO(a_grid_need_not_be_movable),
    {},
};
