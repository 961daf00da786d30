/* A card that others use too, which only the test device can arrange. It ends the process if it is asked for
 * more managed memory than is free. */
#include "scenario.h"
#include "test_device.h"

constexpr size_t MEGABYTE = 1 << 20;

SCENARIO(cache_yields_to_another_job)
{
    WhimDevice *device = whim_device(nullptr);
    WhimStream *stream = new_stream();
    whim_device_free(stream, whim_device_alloc(stream, 4 * MEGABYTE));
    test_device_occupy(TEST_DEVICE_BYTES - 6 * MEGABYTE);
    EXPECT(whim_device_room(device) == 6 * MEGABYTE);
    EXPECT(whim_device_try_alloc(stream, 5 * MEGABYTE));
    EXPECT(!whim_device_try_alloc(stream, 2 * MEGABYTE));
}

/* Run it on several ranks of one card. */
SCENARIO(cache_keeps_to_a_share)
{
    WhimDevice *device = whim_device(nullptr);
    WhimStream *stream = new_stream();
    size_t share = whim_device_budget(device);
    EXPECT(share < TEST_DEVICE_BYTES / 2);
    for (size_t size = share / 8; size < share / 2; size += size / 4)
        whim_device_free(stream, whim_device_alloc(stream, size));
    WhimPoolStatistics statistics = whim_device_pool_statistics(device);
    EXPECT(statistics.releases > 0 && statistics.peak_bytes <= share);

    /* A rank may still take more, and its cache then serves it as before. */
    for (size_t turn = 0; turn < 4; turn++)
        whim_device_free(stream, whim_device_alloc(stream, turn % 2 ? share / 8 : share + MEGABYTE));
    EXPECT(whim_device_pool_statistics(device).allocations <= statistics.allocations + 2);
}

/* Run these two with --unified. */
SCENARIO(managed_memory_stays_within_what_is_free)
{
    WhimStream *stream = new_stream();
    EXPECT(!whim_device_try_alloc(stream, TEST_DEVICE_BYTES + MEGABYTE));
    test_device_occupy(TEST_DEVICE_BYTES - 10 * MEGABYTE);
    size_t blocks = 0, prefetched = test_device_prefetched();
    while (whim_device_try_alloc(stream, 2 * MEGABYTE))
        blocks++;
    EXPECT(blocks == 4);
    EXPECT(test_device_prefetched() >= prefetched + blocks * 2 * MEGABYTE);
}

SCENARIO(coherent_card_spills_to_the_host)
{
    EXPECT(whim_device_budget(whim_device(nullptr)) > TEST_DEVICE_BYTES);
    test_device_occupy(TEST_DEVICE_BYTES - MEGABYTE);
    EXPECT(whim_device_try_alloc(new_stream(), 2 * MEGABYTE));
    EXPECT(test_device_prefetched() == 2 * MEGABYTE);
}
