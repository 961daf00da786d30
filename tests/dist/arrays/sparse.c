/* Insertions and deletions, against a model that the driver keeps. */
#include "fingerprint.h"

#include <stdatomic.h>
#include <string.h>

enum { SLOTS = 48, GENERATIONS = 8, DEPTH = 5 };
#define SPACING (INT64_MAX / SLOTS)

typedef struct {
    int64_t broadcasts, sends;
} Cell;
typedef Cell Stone;

static atomic_int stones_destroyed;
static int strategy_runs;

static void cell_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Cell *)object);
}

static void stone_destroy(void *)
{
    atomic_fetch_add_explicit(&stones_destroyed, 1, memory_order_relaxed);
}

static int destroyed(void)
{
    return atomic_load_explicit(&stones_destroyed, memory_order_relaxed);
}

WHIM_CHARE(Cell, .pack = cell_pack);
WHIM_CHARE(Stone, .destroy = stone_destroy);

WHIM_METHOD(Cell, cell_hear_broadcast, WhimNothing)
{
    self->broadcasts++;
}

WHIM_METHOD(Cell, cell_hear_send, WhimNothing)
{
    self->sends++;
}

typedef struct {
    WhimCallback folded, gathered;
} Report;

WHIM_METHOD(Cell, cell_report, Report)
{
    whim_contribute(self, &fingerprint, &(uint64_t){mix((uint64_t)whim_index(self), 0)}, 1, args->folded);
    whim_contribute(self, WHIM_GATHER, self, sizeof *self, args->gathered);
}

typedef struct {
    bool exists[SLOTS];
    Cell cells[SLOTS];
} Model;

static void compare(WhimCollection array, const Model *model, int64_t members)
{
    int64_t indices[SLOTS], count = 0;
    Cell cells[SLOTS];
    for (int slot = 0; slot < SLOTS; slot++) {
        indices[count] = slot * SPACING;
        cells[count] = model->cells[slot];
        count += model->exists[slot];
    }
    EXPECT(members == count);
    if (count == 0)
        return;
    WhimFuture *folded = whim_future(), *gathered = whim_future();
    whim_broadcast(array, cell_report, &(Report){whim_fulfil(folded), whim_fulfil(gathered)});
    EXPECT((uint64_t)await_int64(folded) == fingerprint_of(indices, count, 0));
    EXPECT(memcmp(whim_wait(gathered), cells, (size_t)count * sizeof *cells) == 0);
    EXPECT(whim_future_size(gathered) == (size_t)count * sizeof *cells);
}

/* Nothing here waits, so sends, moves, insertions and deletions all race. The last generation dies out. */
static void change(WhimCollection array, Model *model, int generation)
{
    for (int slot = 0; slot < SLOTS; slot++) {
        WhimChare cell = whim_at(array, slot * SPACING);
        uint64_t luck = mix((uint64_t)slot, (uint64_t)generation) >> 40;
        bool existed = model->exists[slot], inserts = !existed && luck % 2;
        if (!existed && !inserts)
            continue;
        whim_send(cell, cell_hear_send, WHIM_NOTHING);
        whim_migrate(cell, slot % whim_rank_count(), generation % whim_worker_count(), (WhimCallback){});
        model->exists[slot] = luck % 3 && generation < GENERATIONS - 1;
        if (!model->exists[slot])
            whim_delete(cell);
        if (inserts)
            whim_insert(cell);
        Cell *counts = &model->cells[slot];
        *counts = existed ? (Cell){counts->broadcasts + 1, counts->sends + 1} : (Cell){0, 1};
    }
    whim_broadcast(array, cell_hear_broadcast, WHIM_NOTHING);
    whim_balance(array, to_the_next_worker, (WhimCallback){});
}

static void every_call_runs_exactly_once(void)
{
    const WhimMap *maps[] = {NULL, WHIM_BLOCK, WHIM_ROUND_ROBIN};
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++) {
        WhimCollection array = whim_array_with(Cell, INT64_MAX, .sparse = true, .map = maps[i]);
        Model model = {};
        for (int generation = 0; generation < GENERATIONS; generation++) {
            change(array, &model, generation);
            compare(array, &model, commit(array));
        }
    }
}

/* Each inner node of a binary tree gives way to its children. Leaves contribute before they have joined. */
WHIM_METHOD(Cell, cell_refine, Report)
{
    WhimChare cell = whim_self(self);
    if (cell.index >> DEPTH) {
        whim_contribute(self, WHIM_SUM_INT64, &cell.index, 1, args->folded);
        whim_contribute(self, WHIM_MAX_INT64, &cell.index, 1, args->gathered);
        return;
    }
    for (int64_t child = 2 * cell.index; child < 2 * cell.index + 2; child++) {
        whim_insert(whim_at(cell.collection, child));
        whim_send(whim_at(cell.collection, child), cell_refine, args);
    }
    whim_delete(cell);
}

static void a_commit_covers_a_cascade(void)
{
    WhimCollection tree = whim_array_with(Cell, 1 << 20, .sparse = true);
    WhimFuture *sum = whim_future(), *largest = whim_future();
    whim_insert(whim_at(tree, 1));
    whim_send(whim_at(tree, 1), cell_refine, &(Report){whim_fulfil(sum), whim_fulfil(largest)});
    int64_t leaves = 1 << DEPTH;
    EXPECT(commit(tree) == leaves);
    EXPECT(await_int64(sum) == leaves * (3 * leaves - 1) / 2 && await_int64(largest) == 2 * leaves - 1);
}

static void count_members(const WhimLoads *loads, int *workers)
{
    EXPECT(loads->count == 1);
    workers[0] = 0;
    strategy_runs++;
}

/* The driver waits for the newcomer's result alone, which the home can work out with no other worker. */
static void a_result_comes_after_the_whole_commit(void)
{
    for (int trial = 0; trial < 20; trial++) {
        WhimCollection tree = whim_array_with(Cell, 1 << 20, .sparse = true, .map = WHIM_ROUND_ROBIN);
        WhimChare leaf = whim_at(tree, (1 << DEPTH) + trial);
        WhimFuture *sum = whim_future(), *balanced = whim_future();
        whim_insert(leaf);
        whim_send(leaf, cell_refine, &(Report){.folded = whim_fulfil(sum)});
        whim_commit(tree, (WhimCallback){});
        EXPECT(await_int64(sum) == leaf.index);
        whim_balance(tree, count_members, whim_fulfil(balanced));
        whim_wait(balanced);
        EXPECT(strategy_runs == trial + 1);
    }
}

WHIM_METHOD(Stone, stone_answer, Done)
{
    self->sends++;
    whim_reply(args->done, &self->sends, sizeof self->sends);
}

static void a_message_waits_for_the_next_insertion(void)
{
    WhimGrid stones = whim_grid_with(Stone, 1 << 20, 1 << 20, 1 << 20, .sparse = true, .map = WHIM_BLOCK);
    WhimChare stone = whim_at_3d(stones, 7, 8, 9);
    for (int life = 0; life < 2; life++) {
        WhimFuture *answer = whim_future();
        whim_send(stone, stone_answer, &(Done){whim_fulfil(answer)});
        EXPECT(commit(stones.all) == 0 && !whim_local(stone));
        whim_insert(stone);
        EXPECT(await_int64(answer) == 1 && whim_local(stone) && whim_local_count(stones.all) == 0);
        EXPECT(commit(stones.all) == 1 && whim_local_count(stones.all) == 1);
        whim_delete(stone);
        EXPECT(destroyed() == life && commit(stones.all) == 0 && destroyed() == life + 1);
    }
}

static void quiescence_comes_after_commits(void)
{
    WhimCollection arrays[2];
    for (int i = 0; i < 2; i++) {
        arrays[i] = whim_array_with(Cell, 9, .sparse = true, .map = WHIM_ROUND_ROBIN);
        whim_insert(whim_at(arrays[i], 0));
        whim_commit(arrays[i], (WhimCallback){});
        whim_commit(arrays[i], (WhimCallback){});
    }
    await_quiescence();
    EXPECT(whim_local_count(arrays[0]) == 1 && whim_local_count(arrays[1]) == 1);
}

const Scenario scenarios[] = {
    SCENARIO(every_call_runs_exactly_once),          SCENARIO(a_commit_covers_a_cascade),
    SCENARIO(a_result_comes_after_the_whole_commit), SCENARIO(a_message_waits_for_the_next_insertion),
    SCENARIO(quiescence_comes_after_commits),        {0},
};
