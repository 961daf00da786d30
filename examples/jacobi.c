/* Jacobi relaxation in a cube with a hot floor, cut into blocks. Blocks on the floor sweep more often, which
 * overloads the first workers until balancing spreads them: whimrun -t 2 ./jacobi [STRATEGY [STEPS]] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel.h>

enum { BLOCKS = 4, CELLS = 16, FLOOR_SWEEPS = 20 }; /* blocks and cells along an edge */
enum { WIDTH = CELLS + 2, VOLUME = WIDTH * WIDTH * WIDTH, SIDES = 6 };
enum { DEFAULT_STEPS = 100, FIRST_BALANCING = 4, STEPS_PER_BALANCING = 50 };

typedef struct {
    double cells[VOLUME]; /* with a layer of the neighbours' cells all round; x varies fastest */
    int arrivals;
    WhimCallback done;
} Block;

static void block_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Block *)object);
}

WHIM_CHARE(Block, .pack = block_pack);

/* Where cell number n of a layer across an axis is. */
static int in_layer(int axis, int layer, int n)
{
    static const int strides[] = {1, WIDTH, WIDTH * WIDTH};
    return layer * strides[axis] + (1 + n % CELLS) * strides[(axis + 1) % 3] +
           (1 + n / CELLS) * strides[(axis + 2) % 3];
}

/* Returns the heat that the block then holds. */
static double sweep(double *cells)
{
    double old[VOLUME], heat = 0;
    memcpy(old, cells, sizeof old);
    for (int z = 1; z <= CELLS; z++) {
        for (int n = 0; n < CELLS * CELLS; n++) {
            int at = in_layer(2, z, n);
            cells[at] = (old[at - 1] + old[at + 1] + old[at - WIDTH] + old[at + WIDTH] +
                         old[at - WIDTH * WIDTH] + old[at + WIDTH * WIDTH]) /
                        6;
            heat += cells[at];
        }
    }
    return heat;
}

/* Messages come in any order, so whichever of the order and the six faces is last takes the step. */
static void step_when_ready(Block *self)
{
    if (++self->arrivals < 1 + SIDES)
        return;
    self->arrivals = 0;
    double heat = 0;
    for (int sweeps = whim_point(self).z == 0 ? FLOOR_SWEEPS : 1; sweeps > 0; sweeps--)
        heat = sweep(self->cells);
    whim_contribute(self, WHIM_SUM_DOUBLE, &heat, 1, self->done);
}

static void take_face(Block *self, int axis, int direction, const double *face)
{
    for (int n = 0; n < CELLS * CELLS; n++)
        self->cells[in_layer(axis, direction < 0 ? 0 : CELLS + 1, n)] = face[n];
    step_when_ready(self);
}

typedef struct {
    int axis, direction; /* in which the sender lies */
} Side;

WHIM_METHOD(Block, block_face, Side)
{
    take_face(self, args->axis, args->direction, whim_data(args));
}

static void trade_face(Block *self, int axis, int direction)
{
    int dx = direction * (axis == 0), dy = direction * (axis == 1), dz = direction * (axis == 2);
    double face[CELLS * CELLS];
    if (whim_has_neighbour(self, dx, dy, dz)) {
        for (int n = 0; n < CELLS * CELLS; n++)
            face[n] = self->cells[in_layer(axis, direction < 0 ? 1 : CELLS, n)];
        whim_send(whim_neighbour(self, dx, dy, dz), block_face, &(Side){axis, -direction}, .data = face,
                  .size = sizeof face);
    } else {
        for (int n = 0; n < CELLS * CELLS; n++)
            face[n] = dz < 0 ? 1 : 0; /* the floor is hot and the other walls are cold */
        take_face(self, axis, direction, face);
    }
}

WHIM_METHOD(Block, block_advance, WhimCallback)
{
    for (int side = 0; side < SIDES; side++)
        trade_face(self, side / 2, side % 2 ? 1 : -1);
    self->done = *args;
    step_when_ready(self);
}

static double advance(WhimGrid blocks)
{
    WhimFuture *sum = whim_future();
    WhimCallback done = whim_fulfil(sum);
    whim_broadcast(blocks.all, block_advance, &done);
    double heat = *(const double *)whim_wait(sum);
    whim_future_free(sum);
    return heat;
}

static void balance(WhimGrid blocks, WhimStrategy *strategy)
{
    WhimFuture *balanced = whim_future();
    whim_balance(blocks.all, strategy, whim_fulfil(balanced));
    const WhimBalanceReport *report = whim_wait(balanced);
    fprintf(stderr, "Moved %d blocks: imbalance %.2f -> %.2f\n", (int)report->moved, report->imbalance_before,
            report->imbalance_after);
    whim_future_free(balanced);
}

static WhimStrategy *strategy_named(const char *name)
{
    if (strcmp(name, "greedy") == 0)
        return whim_greedy;
    if (strcmp(name, "refine") == 0)
        return whim_refine;
    if (strcmp(name, "in-order") == 0)
        return whim_in_order;
    if (strcmp(name, "none") != 0)
        whim_abort("the strategy is greedy, refine, in-order or none, not %s", name);
    return NULL;
}

static int drive(int argc, char **argv)
{
    WhimStrategy *strategy = strategy_named(argc > 1 ? argv[1] : "refine");
    char *rest = "";
    long steps = argc > 2 ? strtol(argv[2], &rest, 10) : DEFAULT_STEPS;
    if (steps < 1 || *rest)
        whim_abort("the number of steps is a positive integer, not %s", argv[2]);

    WhimGrid blocks = whim_grid_3d(Block, BLOCKS, BLOCKS, BLOCKS);
    double heat = 0, start = whim_seconds();
    for (long step = 0; step < steps; step++) {
        if (strategy && step % STEPS_PER_BALANCING == FIRST_BALANCING)
            balance(blocks, strategy);
        heat = advance(blocks);
    }
    fprintf(stderr, "A step took %.2f ms\n", (whim_seconds() - start) * 1e3 / (double)steps);
    printf("After %ld steps the cube holds %.6f units of heat\n", steps, heat);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
