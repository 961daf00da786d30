/* The built-in strategies. Ties go by index, so equal inputs give equal plans. */
#include "balance/scales.h"
#include "base/memory.h"

#include <stdlib.h>

/* Measured loads are noisy, and a move is not free. */
constexpr double TOLERATED_IMBALANCE = 1.02;

typedef struct {
    double load;
    int64_t index;
} Item;

static int heavier_first(const void *first, const void *second)
{
    const Item *left = first, *right = second;
    if (left->load != right->load)
        return left->load > right->load ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

/* The list ends at the first item without load: moving those gains nothing. The caller frees it. */
static Item *list_heaviest_first(const WhimLoads *loads)
{
    Item *items = memory_zeroed((size_t)loads->count + 1, sizeof *items);
    for (int64_t index = 0; index < loads->count; index++)
        items[index] = (Item){loads->loads[index], index};
    qsort(items, (size_t)loads->count, sizeof *items, heavier_first);
    return items;
}

void whim_greedy(const WhimLoads *loads, int *workers)
{
    Item *items = list_heaviest_first(loads);
    Scales scales = scales_open(loads, NULL);
    for (const Item *item = items; item->load > 0; item++) {
        workers[item->index] = scales_lightest(&scales);
        scales_add(&scales, workers[item->index], item->load);
    }
    scales_close(&scales);
    free(items);
}

/* Every move leaves both workers below what the giver had, so the busiest never gets busier. */
static void shed(const Item *items, Scales *scales, int *workers, double limit, bool may_overload)
{
    for (const Item *item = items; item->load > 0; item++) {
        int giver = workers[item->index], taker = scales_lightest(scales);
        double taken = scales->totals[taker] + item->load;
        if (scales->totals[giver] <= limit || taken >= (may_overload ? scales->totals[giver] : limit))
            continue;
        workers[item->index] = taker;
        scales_add(scales, giver, -item->load);
        scales_add(scales, taker, item->load);
    }
}

void whim_refine(const WhimLoads *loads, int *workers)
{
    Item *items = list_heaviest_first(loads);
    Scales scales = scales_open(loads, workers);
    double limit = loads_total(loads) / loads->worker_count * TOLERATED_IMBALANCE;
    shed(items, &scales, workers, limit, false);
    /* What is left fits nowhere, but may still do less harm on another worker. */
    shed(items, &scales, workers, limit, true);
    scales_close(&scales);
    free(items);
}

/* The loads are laid end to end and cut into equal shares. An element goes where its middle falls. */
void whim_in_order(const WhimLoads *loads, int *workers)
{
    double total = loads_total(loads), before = 0;
    for (int64_t index = 0; index < loads->count; index++) {
        double share = total > 0 ? loads->loads[index] / total : 1 / (double)loads->count;
        int worker = (int)((before + share / 2) * loads->worker_count);
        workers[index] = worker < loads->worker_count ? worker : loads->worker_count - 1;
        before += share;
    }
}
