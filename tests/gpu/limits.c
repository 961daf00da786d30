/* Budgets, trimming and managed memory. Each of these wants the process's pools to itself. */
#include "kernels.h"
#include "scenario.h"

#include <stdio.h>

constexpr size_t MEGABYTE = 1 << 20;

static size_t bytes_held(WhimDevice *device)
{
    WhimPoolStatistics statistics = whim_device_pool_statistics(device);
    return statistics.bytes_in_use + statistics.bytes_cached;
}

/* Run it with --gpu-memory 8M. */
SCENARIO(pool_keeps_to_its_budget)
{
    WhimDevice *device = whim_device(nullptr);
    WhimStream *stream = new_stream();
    EXPECT(whim_device_budget(device) == 8 * MEGABYTE);
    void *kept = whim_device_alloc(stream, 3 * MEGABYTE - 1);
    EXPECT(whim_block_size(3 * MEGABYTE - 1) == 3 * MEGABYTE);
    for (size_t size = 1000; size <= 5 * MEGABYTE; size += size / 2) {
        void *block = whim_device_alloc(stream, size);
        whim_stream_zero(stream, block, size);
        whim_device_free(stream, block);
    }
    EXPECT(whim_device_room(device) == 5 * MEGABYTE);
    EXPECT(whim_device_try_alloc(stream, 5 * MEGABYTE + 1) == nullptr);
    whim_device_free(stream, whim_device_alloc(stream, 5 * MEGABYTE));
    EXPECT(whim_device_pool_statistics(device).peak_bytes == 8 * MEGABYTE);

    whim_device_limit(device, 4 * MEGABYTE);
    EXPECT(bytes_held(device) == 3 * MEGABYTE);
    EXPECT(whim_device_try_alloc(stream, 2 * MEGABYTE) == nullptr);
    whim_device_limit(device, SIZE_MAX);
    EXPECT(whim_device_budget(device) == 8 * MEGABYTE);

    whim_stream_scratch(stream, 2 * MEGABYTE);
    whim_device_free(stream, kept);
    whim_device_trim(device);
    EXPECT(bytes_held(device) == 2 * MEGABYTE);
    whim_stream_trim(stream);
    whim_device_trim(device);
    EXPECT(bytes_held(device) == 0);
    whim_stream_destroy(stream);
}

/* Run it with --gpu-memory 8M: two streams take turns at the one block that fits. */
SCENARIO(full_pool_waits_instead_of_allocating)
{
    WhimDevice *device = whim_device(nullptr);
    WhimStream *streams[] = {new_stream(), new_stream()};
    uint64_t before = whim_device_pool_statistics(device).allocations;
    int64_t *results = whim_pinned_alloc(streams[0], 4 * sizeof *results);
    for (int turn = 0; turn < 4; turn++) {
        WhimStream *stream = streams[turn % 2];
        int64_t *block = whim_device_alloc(stream, 5 * MEGABYTE);
        results[turn] = turn + 2;
        whim_stream_copy(stream, block, &results[turn], sizeof *block);
        launch_dawdle(stream);
        launch_square(stream, block, 1);
        whim_stream_copy(stream, &results[turn], block, sizeof *block);
        whim_device_free(stream, block);
    }
    whim_stream_destroy(streams[0]);
    whim_stream_destroy(streams[1]);
    for (int64_t turn = 0; turn < 4; turn++)
        EXPECT(results[turn] == (turn + 2) * (turn + 2));
    EXPECT(whim_device_pool_statistics(device).allocations == before + 1);
}

/* Ends the job, under --gpu-memory 8M and WHIM_PINNED_MEMORY=1M. */
SCENARIO(device_memory_past_the_budget)
{
    whim_device_alloc(new_stream(), 9 * MEGABYTE);
}

SCENARIO(pinned_memory_past_the_budget)
{
    whim_pinned_alloc(new_stream(), 2 * MEGABYTE);
}

/* Run it with --unified. */
SCENARIO(host_and_device_share_unified_blocks)
{
    enum { COUNT = 100000 };
    EXPECT(whim_device_is_unified(whim_device(nullptr)));
    WhimStream *stream = new_stream();
    int64_t *values = whim_device_alloc(stream, COUNT * sizeof *values);
    finish(stream);
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    whim_stream_prefetch(stream, values, COUNT * sizeof *values);
    launch_square(stream, values, COUNT);
    finish(stream);
    for (int64_t i = 0; i < COUNT; i++)
        EXPECT(values[i] == i * i);
    whim_device_free(stream, values);
    whim_stream_destroy(stream);
}

typedef struct {
    WhimDevice *device;
} Reporter;
WHIM_CHARE(Reporter);

WHIM_METHOD(Reporter, reporter_tell, WhimCallback)
{
    self->device = whim_device(nullptr);
    EXPECT(whim_card_sharers().count == whim_device_sharers(self->device));
    printf("%d: %s, 1/%d, %zu MiB\n", whim_rank(), whim_device_name(self->device),
           whim_device_sharers(self->device), whim_device_budget(self->device) / MEGABYTE);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, *args);
}

/* The scripts judge what it prints. */
SCENARIO(ranks_tell_their_cards)
{
    WhimFuture *told = whim_future();
    WhimCallback done = whim_fulfil(told);
    whim_broadcast(whim_node_group(Reporter), reporter_tell, &done);
    whim_wait(told);
}

WHIM_METHOD(Reporter, reporter_claim, WhimCallback)
{
    WhimCardSharers sharers = whim_card_sharers();
    if (sharers.first_rank == whim_rank()) {
        whim_claim_card();
        self->device = whim_device(nullptr);
    }
    printf("%d: %d:%d:%zu\n", whim_rank(), sharers.first_rank, sharers.count,
           self->device ? whim_device_budget(self->device) / MEGABYTE : 0);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, *args);
}

SCENARIO(first_ranks_claim_the_cards)
{
    WhimFuture *told = whim_future();
    WhimCallback done = whim_fulfil(told);
    whim_broadcast(whim_node_group(Reporter), reporter_claim, &done);
    whim_wait(told);
}

SCENARIO(a_card_is_claimed_too_late)
{
    whim_device(nullptr);
    whim_claim_card();
}
