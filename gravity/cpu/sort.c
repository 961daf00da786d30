/* A stable parallel sort that is fastest on what steps produce: keys that are nearly in order. Sampled
 * splitters cut the keys into buckets that fit in cache, and each bucket is sorted by its leading bits. */
#include "cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEYS_PER_BUCKET = 4096,
    MOST_BUCKETS = 4096,
    MOST_CHUNKS = 128,
    SAMPLES_PER_BUCKET = 4,
    FEW_KEYS = 24,
    MOST_DIGIT_BITS = 12,
};

typedef struct {
    uint64_t *keys;
    uint32_t *order;
} Run;

typedef struct {
    Run from, to;
    uint32_t buckets;
    uint64_t *floors; /* the least key of each bucket */
    uint32_t *places; /* for each chunk and bucket: first a count, then where the next key goes */
    uint32_t *starts; /* of the buckets, and the end of the last */
} Sort;

static Run run_at(Run run, uint32_t offset)
{
    return (Run){run.keys + offset, run.order + offset};
}

static void move_key(Run to, uint32_t place, Run from, uint32_t index)
{
    to.keys[place] = from.keys[index];
    to.order[place] = from.order[index];
}

/* `to` may be `from`. */
static void insertion_sort(Run to, Run from, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        uint64_t key = from.keys[index];
        uint32_t value = from.order[index], place = index;
        for (; place > 0 && to.keys[place - 1] > key; place--)
            move_key(to, place, to, place - 1);
        to.keys[place] = key;
        to.order[place] = value;
    }
}

/* Sorts in place. Each level of recursion takes at least five bits off the keys' range. */
static void radix_sort(Run run, Run scratch, uint32_t count)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (uint32_t index = 0; index < count; index++) {
        least = LESSER(least, run.keys[index]);
        most = GREATER(most, run.keys[index]);
    }
    if (least >= most)
        return;
    int bits = LESSER(64 - leading_zeros(count), MOST_DIGIT_BITS);
    int shift = GREATER(64 - leading_zeros(most - least) - bits, 0);
    uint32_t digits = (uint32_t)((most - least) >> shift) + 1, ends[(1 << MOST_DIGIT_BITS) + 1];
    memset(ends, 0, (digits + 1) * sizeof *ends);
    for (uint32_t index = 0; index < count; index++)
        ends[((run.keys[index] - least) >> shift) + 1]++;
    for (uint32_t digit = 1; digit < digits; digit++)
        ends[digit] += ends[digit - 1];
    for (uint32_t index = 0; index < count; index++)
        move_key(scratch, ends[(run.keys[index] - least) >> shift]++, run, index);
    for (uint32_t digit = 0, begin = 0; digit < digits; begin = ends[digit++])
        if (ends[digit] - begin > FEW_KEYS)
            radix_sort(run_at(scratch, begin), run_at(run, begin), ends[digit] - begin);
    insertion_sort(run, scratch, count);
}

static uint32_t bucket_of(const Sort *sort, uint64_t key, uint32_t guess)
{
    if (sort->floors[guess] <= key && key < sort->floors[guess + 1])
        return guess;
    uint32_t bucket = 0;
    for (uint32_t span = sort->buckets; span > 1; span -= span / 2)
        bucket += sort->floors[bucket + span / 2] <= key ? span / 2 : 0;
    return bucket;
}

static void count_chunk(void *context, Chunk chunk)
{
    const Sort *sort = context;
    uint32_t *counts = sort->places + chunk.number * sort->buckets, bucket = 0;
    memset(counts, 0, sort->buckets * sizeof *counts);
    for (uint32_t index = chunk.begin; index < chunk.end; index++) {
        bucket = bucket_of(sort, sort->from.keys[index], bucket);
        counts[bucket]++;
    }
}

static void scatter_chunk(void *context, Chunk chunk)
{
    const Sort *sort = context;
    uint32_t *places = sort->places + chunk.number * sort->buckets, bucket = 0;
    for (uint32_t index = chunk.begin; index < chunk.end; index++) {
        bucket = bucket_of(sort, sort->from.keys[index], bucket);
        move_key(sort->to, places[bucket]++, sort->from, index);
    }
}

static void sort_bucket(void *context, Chunk chunk)
{
    const Sort *sort = context;
    uint32_t begin = sort->starts[chunk.number];
    radix_sort(run_at(sort->to, begin), run_at(sort->from, begin), sort->starts[chunk.number + 1] - begin);
}

/* The output is free yet, so it serves as scratch. */
static void choose_floors(Sort *sort, uint32_t count)
{
    uint32_t samples = sort->buckets > 1 ? sort->buckets * SAMPLES_PER_BUCKET : 0;
    for (uint32_t sample = 0; sample < samples; sample++)
        move_key(sort->to, sample, sort->from, (uint32_t)((uint64_t)count * sample / samples));
    radix_sort(sort->to, run_at(sort->to, samples), samples);
    sort->floors[0] = 0;
    for (uint32_t bucket = 1; bucket < sort->buckets; bucket++)
        sort->floors[bucket] = sort->to.keys[bucket * SAMPLES_PER_BUCKET];
    sort->floors[sort->buckets] = UINT64_MAX;
}

uint32_t cpu_sort(WHIM_UNUSED Backend *backend, const Scene *scene, WHIM_UNUSED uint32_t needless_bits)
{
    uint32_t count = scene->count, buckets = LESSER(count / KEYS_PER_BUCKET + 1, MOST_BUCKETS);
    uint32_t chunk_size = count / MOST_CHUNKS + KEYS_PER_BUCKET, chunks = chunk_count(count, chunk_size);
    uint64_t floors[MOST_BUCKETS + 1];
    uint32_t starts[MOST_BUCKETS + 1];
    Sort sort = {.from = {scene->keys, scene->order},
                 .to = {scene->spare_keys, scene->spare_order},
                 .buckets = buckets,
                 .floors = floors,
                 .places = cpu_allocate(chunks * buckets * sizeof(uint32_t)),
                 .starts = starts};
    choose_floors(&sort, count);
    cpu_for_chunks(count, chunk_size, count_chunk, &sort);
    uint32_t total = 0;
    for (uint32_t bucket = 0; bucket < buckets; bucket++) {
        starts[bucket] = total;
        for (uint32_t chunk = 0; chunk < chunks; chunk++) {
            uint32_t *place = &sort.places[chunk * buckets + bucket], here = *place;
            *place = total;
            total += here;
        }
    }
    starts[buckets] = total;
    cpu_for_chunks(count, chunk_size, scatter_chunk, &sort);
    cpu_for_chunks(buckets, 1, sort_bucket, &sort);
    free(sort.places);
    return 0;
}
