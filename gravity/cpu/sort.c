/* A parallel sort that is fastest on what steps produce: keys that are nearly in order. Sampled
 * splitters cut the keys into buckets that fit in cache, and each bucket is sorted by its leading bits.
 * Equal keys are sorted again by their fine keys, and then by their ids. */
#include "cpu/cpu.h"
#include "kernel/order.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEYS_PER_BUCKET = 4096,
    MOST_BUCKETS = 4096,
    MOST_CHUNKS = 128,
    SAMPLES_PER_BUCKET = 4,
    FEW_KEYS = 24,
    MOST_DIGIT_BITS = 12,
    LONGEST_LONE_TIE = 2 * KEYS_PER_BUCKET, /* a longer one is sorted by all threads */
};

typedef enum { BY_KEY, BY_FINE_KEY, BY_ID } Level;

typedef struct {
    uint64_t *keys;
    uint32_t *order;
} Run;

typedef struct {
    const Scene *scene;
    Level level;
    Run from, to;
    uint32_t buckets;
    uint64_t *floors;   /* the least key of each bucket */
    uint32_t *places;   /* for each chunk and bucket: first a count, then where the next key goes */
    uint32_t *starts;   /* of the buckets, and the end of the last */
    bool *has_long_tie; /* for each bucket */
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
    bool is_in_order = true; /* as most buckets are, after an exchange between processes */
    for (uint32_t index = 0; index < count; index++) {
        is_in_order &= run.keys[index] >= most;
        least = LESSER(least, run.keys[index]);
        most = GREATER(most, run.keys[index]);
    }
    if (is_in_order)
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

/* Returns where the keys that equal the one at `begin` end. */
static uint32_t end_of_tie(const uint64_t *keys, uint32_t begin, uint32_t count)
{
    uint32_t end = begin + 1;
    while (end < count && keys[end] == keys[begin])
        end++;
    return end;
}

/* `to` may be `from`. */
static void load_keys(const Scene *scene, Level level, Run to, Run from, uint32_t count)
{
    for (uint32_t place = 0; place < count; place++) {
        uint32_t index = to.order[place] = from.order[place];
        to.keys[place] = level == BY_ID ? scene->now.motions[index].id : key_of(scene, index, true);
    }
}

static void set_keys(uint64_t *keys, uint64_t key, uint32_t count)
{
    for (uint32_t place = 0; place < count; place++)
        keys[place] = key;
}

/* Sorts in place, leaving only long ties unsettled. Returns whether there are any. */
static bool sort_alone(const Scene *scene, Level level, Run run, Run scratch, uint32_t count)
{
    if (count > FEW_KEYS)
        radix_sort(run, scratch, count);
    else
        insertion_sort(run, run, count);
    bool has_long_tie = false;
    for (uint32_t begin = 0, end; level < BY_ID && begin < count; begin = end) {
        end = end_of_tie(run.keys, begin, count);
        if (end - begin > LONGEST_LONE_TIE) {
            has_long_tie = true;
        } else if (end - begin > 1) {
            uint64_t key = run.keys[begin];
            Run tie = run_at(run, begin);
            load_keys(scene, level + 1, tie, tie, end - begin);
            sort_alone(scene, level + 1, tie, scratch, end - begin);
            set_keys(tie.keys, key, end - begin);
        }
    }
    return has_long_tie;
}

static void sort_bucket(void *context, Chunk chunk)
{
    const Sort *sort = context;
    uint32_t begin = sort->starts[chunk.number];
    sort->has_long_tie[chunk.number] =
        sort_alone(sort->scene, sort->level, run_at(sort->to, begin), run_at(sort->from, begin),
                   sort->starts[chunk.number + 1] - begin);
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

static void sort_together(const Scene *scene, Level level, Run to, Run from, uint32_t count);

static void load_next_keys(void *context, Chunk chunk)
{
    const Sort *tie = context;
    load_keys(tie->scene, tie->level, run_at(tie->from, chunk.begin), run_at(tie->to, chunk.begin),
              chunk.end - chunk.begin);
}

static void settle_long_ties(const Sort *sort, uint32_t bucket)
{
    for (uint32_t begin = sort->starts[bucket], end; begin < sort->starts[bucket + 1]; begin = end) {
        end = end_of_tie(sort->to.keys, begin, sort->starts[bucket + 1]);
        if (end - begin <= LONGEST_LONE_TIE)
            continue;
        uint64_t key = sort->to.keys[begin];
        Sort tie = {.scene = sort->scene,
                    .level = sort->level + 1,
                    .from = run_at(sort->from, begin),
                    .to = run_at(sort->to, begin)};
        cpu_for_chunks(end - begin, KEYS_PER_BUCKET, load_next_keys, &tie);
        sort_together(tie.scene, tie.level, tie.to, tie.from, end - begin);
        set_keys(tie.to.keys, key, end - begin);
    }
}

/* Overwrites `from`. */
static void sort_together(const Scene *scene, Level level, Run to, Run from, uint32_t count)
{
    uint32_t buckets = LESSER(count / KEYS_PER_BUCKET + 1, MOST_BUCKETS);
    uint32_t chunk_size = count / MOST_CHUNKS + KEYS_PER_BUCKET, chunks = chunk_count(count, chunk_size);
    uint64_t floors[MOST_BUCKETS + 1];
    uint32_t starts[MOST_BUCKETS + 1];
    bool has_long_tie[MOST_BUCKETS];
    Sort sort = {.scene = scene,
                 .level = level,
                 .from = from,
                 .to = to,
                 .buckets = buckets,
                 .floors = floors,
                 .places = cpu_allocate(chunks * buckets * sizeof(uint32_t)),
                 .starts = starts,
                 .has_long_tie = has_long_tie};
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
    for (uint32_t bucket = 0; bucket < buckets; bucket++)
        if (has_long_tie[bucket])
            settle_long_ties(&sort, bucket);
}

uint32_t cpu_sort(WHIM_UNUSED Backend *backend, const Scene *scene, WHIM_UNUSED uint32_t needless_bits)
{
    sort_together(scene, BY_KEY, (Run){scene->spare_keys, scene->spare_order},
                  (Run){scene->keys, scene->order}, scene->count);
    return 0;
}
