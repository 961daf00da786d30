/* Where workers go on imaginary machines, and which imaginary hosts share memory. */
#include "../suite.h"
#include "net/host.h"
#include "net/pin_plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 16 };

/* Linux numbers the first thread of every core before any second one. */
#define TWO_SOCKETS "package:2 numa:1 core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"
#define ONE_SOCKET "core:4 pu:1"

/* Ranks are separated by '|' and workers by ' '. A rank that is not pinned shows as "free". */
static const struct {
    const char *topology, *masks;
    int workers;
    const char *cores, *nodes;
} plans[] = {
    {TWO_SOCKETS, "0-15", 8, "0 1 2 3 4 5 6 7",
     "0-3,8-11 0-3,8-11 0-3,8-11 0-3,8-11 4-7,12-15 4-7,12-15 4-7,12-15 4-7,12-15"},
    /* A small job is spread out, and by default left free, since other jobs would choose the same places. */
    {TWO_SOCKETS, "0-15", 2, "0 4", "free"},
    {TWO_SOCKETS, "0-15|0-15", 2, "0 2|4 6", "free|free"},
    {TWO_SOCKETS, "0-15|0-15", 5, "0 8 1 2 3|4 12 5 6 7",
     "0-3,8-11 0-3,8-11 0-3,8-11 0-3,8-11 0-3,8-11|4-7,12-15 4-7,12-15 4-7,12-15 4-7,12-15 4-7,12-15"},
    {TWO_SOCKETS, "0-15|0-15", 9, "free|free", "free|free"},
    /* Cpusets, one with cores of unequal width and one with a lone core on a node. */
    {TWO_SOCKETS, "2-5", 4, "2 3 4 5", "2-3 2-3 4-5 4-5"},
    {TWO_SOCKETS, "0-2,8", 3, "0 1 2", "free"},
    {TWO_SOCKETS, "3-5", 3, "3 4 5", "free"},
    /* mpirun has bound the ranks to sockets in turn. */
    {TWO_SOCKETS, "0-3|4-7|0-3|4-7", 2, "0 1|4 5|2 3|6 7", "free|free|free|free"},
    {ONE_SOCKET, "0-3", 4, "0 1 2 3", "free"},
    {ONE_SOCKET, "0|1", 2, "free|free", "free|free"},
    {ONE_SOCKET, "0-2|1-3", 1, "free|free", "free|free"},
};

static Machine machine_with(const char *masks)
{
    Machine machine = {.masks = calloc(MOST, sizeof(hwloc_bitmap_t))};
    char *copy = strdup(masks), *rest = copy;
    for (const char *mask; (mask = strsep(&rest, "|"));)
        hwloc_bitmap_list_sscanf(machine.masks[machine.rank_count++] = hwloc_bitmap_alloc(), mask);
    free(copy);
    return machine;
}

static void expect_plans(int row, typeof(plan_cores) *planner, const char *expected)
{
    char text[512], *end = text;
    Machine machine = machine_with(plans[row].masks);
    for (machine.own = 0; machine.own < machine.rank_count; machine.own++) {
        hwloc_topology_t topology;
        ck_assert(!hwloc_topology_init(&topology) &&
                  !hwloc_topology_set_synthetic(topology, plans[row].topology) &&
                  !hwloc_topology_load(topology));
        hwloc_bitmap_t plan[MOST];
        bool planned = planner(topology, &machine, plans[row].workers, plan);
        for (int worker = 0; planned && worker < plans[row].workers; worker++) {
            end += hwloc_bitmap_list_snprintf(end, text + sizeof text - end, plan[worker]);
            *end++ = worker + 1 < plans[row].workers ? ' ' : '|';
            hwloc_bitmap_free(plan[worker]);
        }
        end = stpcpy(end, planned ? "" : "free|");
        hwloc_topology_destroy(topology);
    }
    ck_assert(end > text);
    end[-1] = '\0';
    ck_assert_str_eq(text, expected);
    machine_free(&machine);
}

START_TEST(workers_are_placed)
{
    expect_plans(_i, plan_cores, plans[_i].cores);
    expect_plans(_i, plan_nodes, plans[_i].nodes);
}
END_TEST

START_TEST(a_narrow_binding_is_crowded_on_a_wide_machine)
{
    Machine machine = machine_with("0|1-7");
    ck_assert(!machine_is_crowded(&machine, 1) && machine_is_crowded(&machine, 2));
    machine.own = 1;
    ck_assert(!machine_is_crowded(&machine, 4) && machine_is_crowded(&machine, 5));
    machine_free(&machine);
}
END_TEST

START_TEST(lists_of_cpus_are_read)
{
    const int expected[] = {7, 1, 2, 10, 12, 20, 21, 24, 25, 28, CPU_LIST_ENDED};
    for (size_t at = 0; at < sizeof expected / sizeof *expected; at++)
        ck_assert_int_eq(cpu_list_at("7,1-2,10-13:2,20-28:4.2", at), expected[at]);
    const char *bad[] = {"",   "core", "1,",    ",1",      "-1",  "3-1",
                         "1-", "1:2",  "0-4:0", "0-4:2.3", "1 2", "4294967296"};
    for (size_t at = 0; at < sizeof bad / sizeof *bad; at++)
        ck_assert_msg(pin_mode(bad[at]) == PIN_INVALID, "'%s' was accepted", bad[at]);
}
END_TEST

#define ROOMY .file_room = 1 << 30

/* Each is paired with {"boot", "name", ROOMY}. */
static const struct {
    Host other;
    bool share_cores;
    Neighbourhood neighbourhood;
} pairs[] = {
    {{"boot", "name", ROOMY}, true, {true, SHARE_BY_FILE}},
    {{"other boot", "name", ROOMY}, false, {false, SHARE_BY_FILE}},
    {{"boot", "name", .ipc_namespace = 1, ROOMY}, true, {false, SHARE_BY_FILE}},
    {{"boot", "name", .network_namespace = 1, ROOMY}, true, {false, SHARE_NOTHING}},
    {{"boot", "other name", ROOMY}, true, {false, SHARE_NOTHING}},
    {{"boot", "name", .pid_namespace = 1, ROOMY}, true, {true, SHARE_BY_SEGMENT}},
    {{"boot", "name", .user = 1, ROOMY}, true, {true, SHARE_BY_SEGMENT}},
    {{"boot", "name", .file_room = 1 << 20}, true, {true, SHARE_BY_SEGMENT}},
};

START_TEST(two_hosts_agree_on_what_they_share)
{
    const Host hosts[] = {{"boot", "name", ROOMY}, pairs[_i].other};
    ck_assert(hosts_share_cores(&hosts[0], &hosts[1]) == pairs[_i].share_cores);
    for (int rank = 0; rank < 2; rank++) {
        Neighbourhood found = host_survey(&hosts[rank], hosts, 2, 4);
        ck_assert(found.whole_job == pairs[_i].neighbourhood.whole_job);
        ck_assert_int_eq(found.sharing, pairs[_i].neighbourhood.sharing);
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("places");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, workers_are_placed, 0, sizeof plans / sizeof *plans);
    tcase_add_test(tests, a_narrow_binding_is_crowded_on_a_wide_machine);
    tcase_add_test(tests, lists_of_cpus_are_read);
    tcase_add_loop_test(tests, two_hosts_agree_on_what_they_share, 0, sizeof pairs / sizeof *pairs);
    Suite *suite = suite_create("net");
    suite_add_tcase(suite, tests);
    return run_suite(suite);
}
