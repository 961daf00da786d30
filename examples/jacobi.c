/* Jacobi relaxation in a cube with a hot floor, cut into blocks. Blocks on the floor sweep more often, which
 * overloads the first workers until balancing spreads them. Given a directory, it saves checkpoints there
 * and carries on from the last one: whimrun -t 2 ./jacobi [STRATEGY [STEPS [DIRECTORY]]] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel.h>

enum { BLOCKS = 4, CELLS = 16, FLOOR_SWEEPS = 20 }; /* blocks and cells along an edge */
enum { WIDTH = CELLS + 2, VOLUME = WIDTH * WIDTH * WIDTH, SIDES = 6 };
enum { DEFAULT_STEPS = 100, FIRST_BALANCING = 4, STEPS_PER_BALANCING = 50, STEPS_PER_CHECKPOINT = 25 };

typedef struct {
    double cells[VOLUME]; /* with a layer of the neighbours' cells all round; x varies fastest */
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

typedef struct {
    int64_t step;
    int side; /* on which the sender lies: twice the axis, plus one if it is further along */
} Face;

/* Runs once all of a step's faces are in. Walls send none: the floor is hot, and the others stay cold. */
WHIM_INBOX(Block, block_faces, Face, .tag = args->step, .key = args->side)
{
    bool is_on_floor = whim_point(self).z == 0;
    for (int64_t i = 0; i < count; i++) {
        const double *face = whim_data(args[i]);
        for (int n = 0; n < CELLS * CELLS; n++)
            self->cells[in_layer(args[i]->side / 2, args[i]->side % 2 ? CELLS + 1 : 0, n)] = face[n];
    }
    for (int n = 0; is_on_floor && n < CELLS * CELLS; n++)
        self->cells[in_layer(2, 0, n)] = 1;
    double heat = 0;
    for (int sweeps = is_on_floor ? FLOOR_SWEEPS : 1; sweeps > 0; sweeps--)
        heat = sweep(self->cells);
    whim_contribute(self, WHIM_SUM_DOUBLE, &heat, 1, self->done);
}

/* Returns false if that side is a wall. */
static bool send_face(const Block *self, int64_t step, int side)
{
    int axis = side / 2, direction = side % 2 ? 1 : -1;
    int dx = direction * (axis == 0), dy = direction * (axis == 1), dz = direction * (axis == 2);
    if (!whim_has_neighbour(self, dx, dy, dz))
        return false;
    double face[CELLS * CELLS];
    for (int n = 0; n < CELLS * CELLS; n++)
        face[n] = self->cells[in_layer(axis, direction < 0 ? 1 : CELLS, n)];
    whim_send(whim_neighbour(self, dx, dy, dz), block_faces, &(Face){step, side ^ 1}, .data = face,
              .size = sizeof face);
    return true;
}

typedef struct {
    int64_t step;
    WhimCallback done;
} Advance;

WHIM_METHOD(Block, block_advance, Advance)
{
    int neighbours = 0;
    for (int side = 0; side < SIDES; side++)
        neighbours += send_face(self, args->step, side);
    self->done = args->done;
    whim_expect(self, block_faces, args->step, neighbours);
}

/* What the driver needs to carry on after a restart. */
typedef struct {
    WhimGrid blocks;
    long step;
    double heat;
} Progress;

static void progress_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Progress *)object);
}

static void advance(Progress *progress)
{
    WhimFuture *sum = whim_future();
    whim_broadcast(progress->blocks.all, block_advance, &(Advance){progress->step++, whim_fulfil(sum)});
    progress->heat = *(const double *)whim_wait(sum);
    whim_future_free(sum);
}

static Progress start_or_restart(const char *directory)
{
    Progress progress = {0};
    if (directory) {
        WhimCheckpointStatus status = whim_restore(directory, progress_pack, &progress);
        if (!status.ok)
            whim_abort("%s", status.message);
    }
    if (whim_restarted())
        fprintf(stderr, "Restarted at step %ld\n", progress.step);
    else
        progress.blocks = whim_grid_3d(Block, BLOCKS, BLOCKS, BLOCKS);
    return progress;
}

static void save(const char *directory, Progress *progress)
{
    WhimCheckpointStatus status = whim_checkpoint(directory, progress_pack, progress);
    if (!status.ok)
        whim_abort("%s", status.message);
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

    const char *directory = argc > 3 ? argv[3] : NULL;
    Progress progress = start_or_restart(directory);
    long first = progress.step;
    double start = whim_seconds();
    while (progress.step < steps) {
        if (strategy && (progress.step - first) % STEPS_PER_BALANCING == FIRST_BALANCING)
            balance(progress.blocks, strategy);
        advance(&progress);
        if (directory && (progress.step % STEPS_PER_CHECKPOINT == 0 || progress.step == steps))
            save(directory, &progress);
    }
    if (steps > first)
        fprintf(stderr, "A step took %.2f ms\n", (whim_seconds() - start) * 1e3 / (double)(steps - first));
    printf("After %ld steps the cube holds %.6f units of heat\n", progress.step, progress.heat);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
