/* Every kind of chare, handle and callback, in a run that restarts if it can and saves after each step. What
 * it prints last depends on all of them, but on neither the layout nor the restarts.
 *
 *     world DIRECTORY LAST_STEP [BALLAST_BYTES [FILE_SIZE_LIMIT_AT_THE_FIRST_SAVE]] */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <whimbrel.h>
#include <whimbrel/test.h>

enum { ROVERS = 7 };

static uint64_t mix(uint64_t left, uint64_t right)
{
    uint64_t bits = left * UINT64_C(0x9e3779b97f4a7c15) + right + 1;
    return bits ^ bits >> 29;
}

WHIM_REDUCER(digest, uint64_t)
{
    *into = mix(*into, *from);
}

typedef struct {
    WhimCollection rovers, cells, team, rules, caches;
    WhimGrid tiles;
    WhimChare tally;
    WhimCallback stale; /* names the first future of the first run */
    int64_t step;
    uint64_t history;
} World;

static void world_pack(WhimPacker *packer, void *object)
{
    WHIM_ASSERT(whim_packing_checkpoint(packer));
    whim_pack(packer, *(World *)object);
}

typedef struct {
    uint64_t value;
} Tally;
typedef Tally Tile;
typedef Tally Cell;
typedef Tally Rules;
typedef Tally Cache;

static void tally_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Tally *)object);
}

WHIM_CHARE(Tally, .pack = tally_pack);
WHIM_CHARE(Tile, .pack = tally_pack, .changes_process_only_at_sync = true);
WHIM_CHARE(Cell, .pack = tally_pack);
WHIM_CHARE(Rules, .pack = tally_pack);
WHIM_CHARE(Cache, .restarts_zeroed = true);

typedef struct {
    uint64_t value;
    WhimCallback to_tally;
    WhimCollection rules;
    size_t count;
    uint64_t *ballast;
} Rover;

static void rover_pack(WhimPacker *packer, void *object)
{
    Rover *rover = object;
    whim_pack(packer, rover->value);
    whim_pack(packer, rover->to_tally);
    whim_pack(packer, rover->rules);
    whim_pack(packer, rover->count);
    whim_pack_array(packer, rover->ballast, rover->count);
}

static void rover_destroy(void *object)
{
    free(((Rover *)object)->ballast);
}

WHIM_CHARE(Rover, .pack = rover_pack, .destroy = rover_destroy);

WHIM_MAP(by_row)
{
    return (int)(element->point.y % element->worker_count);
}

WHIM_METHOD(Tally, tally_add, WhimReply)
{
    self->value += *(const uint64_t *)whim_data(args) * (uint64_t)args->tag;
}

WHIM_METHOD(Tally, tally_report, WhimCallback)
{
    whim_reply(*args, &self->value, sizeof self->value);
}

typedef struct {
    World world;
    size_t ballast;
} Setup;

WHIM_METHOD(Rover, rover_set_up, Setup)
{
    self->to_tally = whim_callback(args->world.tally, tally_add, whim_index(self) + 1);
    self->rules = args->world.rules;
    self->count = args->ballast / sizeof *self->ballast * (size_t)whim_index(self) / ROVERS;
    self->ballast = malloc((self->count + 1) * sizeof *self->ballast);
    WHIM_ASSERT(self->ballast);
    for (size_t i = 0; i < self->count; i++)
        self->ballast[i] = mix(i, self->count);
}

typedef struct {
    int64_t step;
    uint64_t value;
} Letter;

/* A letter for the next step is in the inbox at every checkpoint. */
WHIM_INBOX(Rover, rover_letters, Letter, .tag = args->step)
{
    self->value += args[0]->value;
}

typedef struct {
    int64_t step;
    WhimCollection over;
    WhimCallback done;
} Step;

WHIM_METHOD(Rover, rover_step, Step)
{
    const Rules *rules = whim_local(whim_here(self->rules));
    self->value = mix(self->value, rules->value + (uint64_t)whim_index(self));
    for (size_t i = 0; i < self->count; i++)
        self->value += self->ballast[i] * i;
    whim_reply(self->to_tally, &self->value, sizeof self->value);
    whim_send(whim_neighbour(self, 1, 0, 0), rover_letters, &(Letter){args->step + 1, self->value});
    if (args->step > 0)
        whim_expect(self, rover_letters, args->step, 1);
    whim_contribute(self, &digest, &self->value, 1, args->done);
}

WHIM_METHOD(Rover, rover_team_step, Step)
{
    whim_contribute_to(args->over, self, &digest, &self->value, 1, args->done);
}

WHIM_METHOD(Tile, tile_step, Step)
{
    self->value = mix(self->value, (uint64_t)whim_point(self).y);
    whim_contribute(self, &digest, &self->value, 1, args->done);
}

WHIM_METHOD(Cell, cell_step, Step)
{
    self->value = mix(self->value, (uint64_t)whim_index(self));
    whim_contribute(self, &digest, &self->value, 1, args->done);
}

WHIM_METHOD(Rules, rules_step, Step)
{
    self->value = mix(self->value, (uint64_t)args->step);
    whim_contribute(self, WHIM_SUM_INT64, &(int64_t){1}, 1, args->done);
}

/* Counts the steps of this run only. */
WHIM_METHOD(Cache, cache_step, Step)
{
    WHIM_ASSERT(whim_restarted() == ((int64_t)self->value++ < args->step));
    whim_contribute(self, WHIM_SUM_INT64, &(int64_t){1}, 1, args->done);
}

WHIM_METHOD(Cache, cache_limit_files, rlim_t)
{
    struct rlimit limit;
    WHIM_ASSERT(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = *args < limit.rlim_max ? *args : limit.rlim_max;
    WHIM_ASSERT(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static uint64_t await(WhimFuture *future)
{
    const uint64_t *result = whim_wait(future);
    uint64_t value = whim_future_size(future) ? *result : 0;
    whim_future_free(future);
    return value;
}

static void settle(void)
{
    WhimFuture *quiet = whim_future();
    whim_on_quiescence(whim_fulfil(quiet));
    await(quiet);
}

static uint64_t ask(const World *world, WhimCollection over, const WhimMethod *method)
{
    WhimFuture *result = whim_future();
    whim_reply(world->stale, &(uint64_t){}, sizeof(uint64_t));
    whim_broadcast_call(over, method, &(WhimCall){.args = &(Step){world->step, over, whim_fulfil(result)}});
    return await(result);
}

static void create(World *world, size_t ballast)
{
    WhimFuture *first = whim_future();
    world->stale = whim_fulfil(first);
    whim_future_free(first);
    world->rovers = whim_array(Rover, ROVERS);
    world->team = whim_section_range(world->rovers, 1, 3, 2);
    world->cells = whim_array_with(Cell, INT64_MAX, .sparse = true);
    world->tiles = whim_grid_with(Tile, 2, 3, 1, .map = &by_row);
    world->rules = whim_group(Rules);
    world->caches = whim_node_group(Cache);
    world->tally = whim_chare(Tally, whim_rank_count() - 1);
    whim_array(Tally, 0);
    whim_broadcast(world->rovers, rover_set_up, &(Setup){*world, ballast});
}

static void take_step(World *world)
{
    whim_insert(whim_at(world->cells, world->step << 33));
    if (world->step % 3 == 2)
        whim_delete(whim_at(world->cells, (world->step - 1) << 33));
    whim_commit(world->cells, (WhimCallback){});
    whim_migrate(whim_at(world->rovers, world->step % ROVERS), whim_rank_count() - 1, 0, (WhimCallback){});
    settle();
    WHIM_ASSERT((int)ask(world, world->rules, &whim_method_rules_step) ==
                whim_rank_count() * whim_worker_count());
    WHIM_ASSERT((int)ask(world, world->caches, &whim_method_cache_step) == whim_rank_count());
    uint64_t history = mix(world->history, ask(world, world->rovers, &whim_method_rover_step));
    history = mix(history, ask(world, world->tiles.all, &whim_method_tile_step));
    history = mix(history, ask(world, world->cells, &whim_method_cell_step));
    /* A new collection must not be mistaken for a saved one. */
    history = mix(history, ask(world, whim_array(Cell, 2), &whim_method_cell_step));
    settle();
    history = mix(history, ask(world, world->team, &whim_method_rover_team_step));
    WhimFuture *total = whim_future();
    WhimCallback to_driver = whim_fulfil(total);
    whim_send(world->tally, tally_report, &to_driver);
    world->history = mix(history, await(total));
    world->step++;
}

static void report(const char *verb, const WhimCheckpointStatus *status, const World *world)
{
    if (status->number)
        printf("%s %" PRId64 " at step %" PRId64 "\n", verb, status->number, world->step);
    if (*status->message)
        printf("%s: %s\n", status->ok ? "note" : "failed", status->message);
    fflush(stdout);
}

static int drive(int argc, char **argv)
{
    World world = {};
    WhimCheckpointStatus status = whim_restore(argv[1], world_pack, &world);
    report("restored", &status, &world);
    WHIM_ASSERT(status.restarted == whim_restarted() && status.restarted == (world.step > 0));
    if (!status.ok)
        return 3;
    if (!status.restarted)
        create(&world, argc > 3 ? strtoul(argv[3], NULL, 10) : 100);
    for (bool is_first = true; world.step < strtol(argv[2], NULL, 10); is_first = false) {
        take_step(&world);
        rlim_t limit = argc > 4 && is_first ? strtoul(argv[4], NULL, 10) : RLIM_INFINITY;
        whim_broadcast(world.caches, cache_limit_files, &limit);
        status = whim_checkpoint(argv[1], world_pack, &world);
        report("saved", &status, &world);
    }
    printf("history %016" PRIx64 "\n", world.history);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
