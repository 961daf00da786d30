#include "features.h"

#include <string.h>

static void cell_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Cell *)object);
}

WHIM_CHARE(Cell, .pack = cell_pack, .declares_load = true);

WHIM_METHOD(Cell, cell_count, WhimCallback)
{
    whim_contribute(self, WHIM_SUM_INT64, &(int64_t){1}, 1, *args);
}

WHIM_METHOD(Cell, cell_note, WhimReply)
{
    self->calls++;
}

WHIM_METHOD(Cell, cell_report, WhimCallback)
{
    whim_contribute(self, WHIM_SUM_INT64, &self->calls, 1, *args);
}

int64_t await(WhimFuture *future)
{
    int64_t value = 0;
    const void *result = whim_wait(future);
    if (whim_future_size(future) >= sizeof value)
        memcpy(&value, result, sizeof value);
    whim_future_free(future);
    return value;
}

void await_quiescence(void)
{
    WhimFuture *quiet = whim_future();
    whim_on_quiescence(whim_fulfil(quiet));
    await(quiet);
}

static void check_sum(WhimCollection cells, const WhimMethod *method, int64_t expected)
{
    WhimFuture *future = whim_future();
    WhimCallback done = whim_fulfil(future);
    whim_broadcast_call(cells, method, &(WhimCall){.args = &done});
    int64_t sum = await(future);
    WHIM_ASSERTF(sum == expected, "%lld, not %lld", (long long)sum, (long long)expected);
}

void count_cells(WhimCollection cells, int64_t expected)
{
    check_sum(cells, &whim_method_cell_count, expected);
}

void count_calls(WhimCollection cells, int64_t expected)
{
    await_quiescence();
    check_sum(cells, &whim_method_cell_report, expected);
}
