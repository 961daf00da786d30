/* Each scenario ends a job of two processes with a message. */
#include "../runtime/scenario.h"

typedef struct {
    int value;
} Rock;
typedef Rock Homebody;

static void homebody_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Homebody *)object);
}

WHIM_CHARE(Rock);
WHIM_CHARE(Homebody, .pack = homebody_pack, .changes_process_only_at_sync = true);

static void migrate_first(WhimCollection collection, int rank, int worker)
{
    whim_migrate(whim_at(collection, 0), rank, worker, (WhimCallback){0});
}

static void no_pack_function(void)
{
    migrate_first(whim_array(Rock, 2), 0, 0);
}

static void member_of_a_group(void)
{
    migrate_first(whim_group(Homebody), 0, 0);
}

static void no_such_worker(void)
{
    migrate_first(whim_array(Homebody, 2), 0, 1);
}

static void change_of_process(void)
{
    migrate_first(whim_array(Homebody, 2), 1, 0);
}

const Scenario scenarios[] = {
    SCENARIO(no_pack_function),
    SCENARIO(member_of_a_group),
    SCENARIO(no_such_worker),
    SCENARIO(change_of_process),
    {0},
};
