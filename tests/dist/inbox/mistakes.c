/* Inboxes that are misused, or never get their messages. */
#include "../runtime/scenario.h"

typedef struct {
    char unused;
} Desk;
WHIM_CHARE(Desk);

typedef struct {
    int64_t tag, key;
} Form;

WHIM_INBOX(Desk, forms, Form, .tag = args->tag, .key = args->key)
{
}

typedef struct {
    int64_t tag, count;
} Plan;

WHIM_METHOD(Desk, plan, Plan)
{
    whim_expect(self, forms, args->tag, args->count);
}

/* The desk at `index` of four gets `keys`, and expects `count`. */
static void fill(int64_t index, int64_t tag, int64_t count, const char *keys)
{
    static WhimCollection desks;
    if (!desks.size)
        desks = whim_array(Desk, 4);
    for (; *keys; keys++)
        whim_send(whim_at(desks, index), forms, &(Form){tag, *keys - '0'});
    if (count != INT64_MAX)
        whim_send(whim_at(desks, index), plan, &(Plan){tag, count});
}

static void same_key(void)
{
    fill(3, 7, 3, "515");
}

static void too_many(void)
{
    fill(3, 7, 1, "12");
}

static void expected_twice(void)
{
    fill(3, 7, 1, "");
    fill(3, 7, 1, "");
}

static void negative_count(void)
{
    fill(3, 7, -1, "");
}

static void never_awaited(void)
{
    fill(0, 6, 1, "");
    fill(1, 6, INT64_MAX, "1");
    fill(3, 7, 2, "4");
}

static void deleted_and_never_awaited(void)
{
    WhimChare desk = whim_at(whim_array_with(Desk, 4, .sparse = true, .map = WHIM_BLOCK), 3);
    whim_insert(desk);
    whim_send(desk, forms, &(Form){7, 5});
    whim_send(desk, plan, &(Plan){7, 2});
    whim_delete(desk);
    whim_commit(desk.collection, (WhimCallback){});
    never_awaited();
}

static void stall(void)
{
    fill(0, 9, 1, "");
    fill(1, 8, 20, "9876543210");
    fill(2, 1, 1, "0");
    fill(3, 7, 3, "41");
    fill(3, 2, INT64_MAX, "5");
    whim_wait(whim_future());
}

const Scenario scenarios[] = {SCENARIO(same_key),       SCENARIO(too_many),
                              SCENARIO(expected_twice), SCENARIO(negative_count),
                              SCENARIO(never_awaited),  SCENARIO(deleted_and_never_awaited),
                              SCENARIO(stall),          {}};
