/* Heat spreads along a rod that is cut into blocks. Neighbours trade their edge cells at every step, and
 * only the driver waits: whimrun -n 2 ./heat */
#include <stdio.h>
#include <whimbrel.h>

enum { BLOCKS = 8, CELLS = 8, STEPS = 200 };
enum { LEFT = 0, RIGHT = CELLS + 1 };

typedef struct {
    double cells[CELLS + 2]; /* with a neighbour's edge at each end */
    int arrivals;
    WhimCallback done;
} Block;
WHIM_CHARE(Block);

/* Messages come in any order, so whichever of the order and the two edges is last takes the step. */
static void step_when_ready(Block *self)
{
    if (++self->arrivals < 3)
        return;
    self->arrivals = 0;
    double left = self->cells[LEFT], heat = 0;
    for (int i = 1; i <= CELLS; i++) {
        double old = self->cells[i];
        self->cells[i] = (left + 2 * old + self->cells[i + 1]) / 4;
        heat += self->cells[i];
        left = old;
    }
    whim_contribute(self, WHIM_SUM_DOUBLE, &heat, 1, self->done);
}

typedef struct {
    int side;
    double temperature;
} Edge;

WHIM_METHOD(Block, block_edge, Edge)
{
    self->cells[args->side] = args->temperature;
    step_when_ready(self);
}

typedef struct {
    WhimCallback done;
} Advance;

WHIM_METHOD(Block, block_advance, Advance)
{
    WhimCollection rod = whim_self(self).collection;
    int64_t index = whim_index(self);
    if (index > 0)
        whim_send(whim_at(rod, index - 1), block_edge, &(Edge){RIGHT, self->cells[1]});
    if (index < BLOCKS - 1)
        whim_send(whim_at(rod, index + 1), block_edge, &(Edge){LEFT, self->cells[CELLS]});
    self->done = args->done;
    step_when_ready(self);
}

static int drive(int argc, char **argv)
{
    (void)argc, (void)argv;
    WhimCollection rod = whim_array(Block, BLOCKS);
    double heat = 0;
    for (int step = 0; step < STEPS; step++) {
        WhimFuture *sum = whim_future();
        whim_send(whim_at(rod, 0), block_edge, &(Edge){LEFT, .temperature = 1});
        whim_send(whim_at(rod, BLOCKS - 1), block_edge, &(Edge){RIGHT, .temperature = 0});
        whim_broadcast(rod, block_advance, &(Advance){whim_fulfil(sum)});
        heat = *(const double *)whim_wait(sum);
        whim_future_free(sum);
    }
    printf("After %d steps the rod holds %.9f units of heat\n", STEPS, heat);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
