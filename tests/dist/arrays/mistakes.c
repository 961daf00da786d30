/* Each scenario ends a job of two processes with a message. */
#include "fingerprint.h"

typedef WhimNothing Cell;
WHIM_CHARE(Cell);

static int set_by_the_driver;

WHIM_MAP(too_far)
{
    return element->worker_count;
}

WHIM_MAP(impure)
{
    return set_by_the_driver;
}

static void map_out_of_range(void)
{
    whim_array_with(Cell, 1, .map = &too_far);
}

static void map_that_differs(void)
{
    set_by_the_driver = 1;
    whim_array_with(Cell, 4, .map = &impure);
}

static WhimChare absent_cell(void)
{
    return whim_at(whim_array_with(Cell, 100, .sparse = true), 42);
}

WHIM_METHOD(Cell, cell_join, WhimNothing)
{
    whim_contribute(self, WHIM_BARRIER, NULL, 0, (WhimCallback){});
}

static void insertion_in_a_dense_array(void)
{
    whim_insert(whim_at(whim_array(Cell, 2), 0));
}

static void inserted_twice(void)
{
    WhimChare cell = absent_cell();
    whim_insert(cell);
    whim_insert(cell);
}

static void deleted_twice(void)
{
    WhimChare cell = absent_cell();
    whim_insert(cell);
    whim_delete(cell);
    whim_delete(cell);
}

static void deleted_but_absent(void)
{
    WhimChare cell = absent_cell();
    whim_delete(cell);
    commit(cell.collection);
}

static void deleted_before_joining(void)
{
    WhimChare cell = absent_cell();
    whim_insert(cell);
    whim_send(cell, cell_join, WHIM_NOTHING);
    whim_delete(cell);
    commit(cell.collection);
}

static void commit_in_a_reduction(void)
{
    WhimChare cell = absent_cell();
    whim_insert(cell);
    whim_insert(whim_at(cell.collection, 0));
    commit(cell.collection);
    whim_send(cell, cell_join, WHIM_NOTHING);
    commit(cell.collection);
}

static void never_inserted(void)
{
    whim_send(absent_cell(), cell_join, WHIM_NOTHING);
}

static void never_inserted_and_awaited(void)
{
    never_inserted();
    whim_wait(whim_future());
}

static void never_committed(void)
{
    whim_insert(absent_cell());
    whim_wait(whim_future());
}

static void listed_twice(void)
{
    whim_section(whim_array(Cell, 9), (int64_t[]){3, 1, 3}, 3);
}

static void listed_outside(void)
{
    whim_section(whim_array(Cell, 9), (int64_t[]){9}, 1);
}

static void range_outside(void)
{
    whim_section_range(whim_array(Cell, 9), 1, 3, INT64_MAX);
}

static void section_of_a_group(void)
{
    whim_section_range(whim_group(Cell), 0, 1, 1);
}

static WhimCollection first_of(WhimCollection array)
{
    return whim_section_range(array, 0, 1, 1);
}

static void send_to_a_section(void)
{
    whim_send(whim_at(first_of(whim_array(Cell, 9)), 0), cell_join, WHIM_NOTHING);
}

WHIM_METHOD(Cell, cell_intrude, WhimCollection)
{
    whim_contribute_to(*args, self, WHIM_BARRIER, NULL, 0, (WhimCallback){});
}

static void intrude(int64_t index)
{
    WhimCollection cells = whim_array(Cell, 9), section = first_of(cells);
    whim_send(whim_at(cells, index), cell_intrude, &section);
}

static void near_non_member(void)
{
    intrude(1);
}

static void far_non_member(void)
{
    intrude(8);
}

static void freed_section(void)
{
    WhimCollection section = first_of(whim_array(Cell, 9));
    whim_section_free(section);
    await_quiescence();
    whim_broadcast(section, cell_join, WHIM_NOTHING);
}

const Scenario scenarios[] = {
    SCENARIO(map_out_of_range),
    SCENARIO(map_that_differs),
    SCENARIO(insertion_in_a_dense_array),
    SCENARIO(inserted_twice),
    SCENARIO(deleted_twice),
    SCENARIO(deleted_but_absent),
    SCENARIO(deleted_before_joining),
    SCENARIO(commit_in_a_reduction),
    SCENARIO(never_inserted),
    SCENARIO(never_inserted_and_awaited),
    SCENARIO(never_committed),
    SCENARIO(listed_twice),
    SCENARIO(listed_outside),
    SCENARIO(range_outside),
    SCENARIO(section_of_a_group),
    SCENARIO(send_to_a_section),
    SCENARIO(near_non_member),
    SCENARIO(far_non_member),
    SCENARIO(freed_section),
    {},
};
