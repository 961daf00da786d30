/* Heat spreads along a rod that is cut into blocks. Each block trades edge cells with its neighbours and
 * takes a step as soon as it has theirs, so no step waits for the whole rod: whimrun -n 2 ./heat */
#include <stdio.h>
#include <whimbrel.h>

enum { BLOCKS = 8, CELLS = 8, STEPS = 200 };
enum { LEFT = 0, RIGHT = CELLS + 1 };

typedef struct {
    double cells[CELLS + 2]; /* with a neighbour's edge, or an end of the rod, on each side */
    WhimCallback done;
} Block;
WHIM_CHARE(Block);

typedef struct {
    int64_t step;
    int side;
    double temperature;
} Edge;
WHIM_DECLARE_INBOX(Block, block_edges, Edge);

static void trade_edges(Block *self, int64_t step)
{
    WhimCollection rod = whim_self(self).collection;
    int64_t index = whim_index(self);
    bool has_left = index > 0, has_right = index < BLOCKS - 1;
    if (has_left)
        whim_send(whim_at(rod, index - 1), block_edges, &(Edge){step, RIGHT, self->cells[1]});
    if (has_right)
        whim_send(whim_at(rod, index + 1), block_edges, &(Edge){step, LEFT, self->cells[CELLS]});
    whim_expect(self, block_edges, step, has_left + has_right);
}

/* Returns the heat that the block then holds. */
static double diffuse(double *cells)
{
    double left = cells[LEFT], heat = 0;
    for (int i = 1; i <= CELLS; i++) {
        double old = cells[i];
        cells[i] = (left + 2 * old + cells[i + 1]) / 4;
        heat += cells[i];
        left = old;
    }
    return heat;
}

/* A neighbour may be a step ahead. The inbox keeps its edge until that step is expected. */
WHIM_INBOX(Block, block_edges, Edge, .tag = args->step, .key = args->side)
{
    for (int64_t i = 0; i < count; i++)
        self->cells[args[i]->side] = args[i]->temperature;
    double heat = diffuse(self->cells);
    if (tag + 1 < STEPS)
        trade_edges(self, tag + 1);
    else
        whim_contribute(self, WHIM_SUM_DOUBLE, &heat, 1, self->done);
}

typedef struct {
    WhimCallback done;
} Start;

WHIM_METHOD(Block, block_start, Start)
{
    if (whim_index(self) == 0)
        self->cells[LEFT] = 1; /* the hot end */
    self->done = args->done;
    trade_edges(self, 0);
}

static int drive(int argc, char **argv)
{
    (void)argc, (void)argv;
    WhimFuture *heat = whim_future();
    whim_broadcast(whim_array(Block, BLOCKS), block_start, &(Start){whim_fulfil(heat)});
    printf("After %d steps the rod holds %.9f units of heat\n", STEPS, *(const double *)whim_wait(heat));
    whim_future_free(heat);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
