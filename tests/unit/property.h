/* Seeded property tests. Each seed is an iteration of a Check loop test, so a failure or a crash is reported
 * as NAME:SEED. PROPERTY_SEEDS=FIRST-LAST, or one number, chooses other seeds than the usual few. */
#ifndef TESTS_UNIT_PROPERTY_H
#define TESTS_UNIT_PROPERTY_H

#include "../../gravity/math/random.h"

#include <check.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Check's own assertions write to a file even when they hold, which is too slow for an inner loop. */
#define REQUIRE(condition) ((condition) ? (void)0 : ck_abort_msg("seed %d: not %s", seed, #condition))
#define PICK(array) ((array)[below(sizeof(array) / sizeof *(array))])

[[maybe_unused]] static int seed;
static Random draws;

#define PROPERTY(name)                         \
    static void name##_holds(void);            \
    START_TEST(name)                           \
    {                                          \
        seed = _i;                             \
        draws = random_for((uint64_t)seed, 0); \
        name##_holds();                        \
    }                                          \
    static void name##_holds(void)

static inline void add_property(TCase *tests, const TTest *property, int usual_seeds)
{
    int first = 1, last = usual_seeds;
    char *text = getenv("PROPERTY_SEEDS");
    if (text) {
        first = (int)strtol(text, &text, 10);
        last = *text == '-' ? (int)strtol(text + 1, &text, 10) : first;
    }
    if (text && (*text || first < 1 || last < first)) {
        fputs("PROPERTY_SEEDS must be like 7 or 1-1000\n", stderr);
        exit(EXIT_FAILURE);
    }
    tcase_add_loop_test(tests, property, first, last + 1);
}

static inline uint64_t below(uint64_t limit)
{
    return next_bits(&draws) % limit;
}

/* From 0 to `most`, with every magnitude as likely as any other. */
static inline size_t some(size_t most)
{
    return (size_t)pow((double)most + 2, next_uniform(&draws)) - 1;
}

static inline double between(double low, double high)
{
    return low + (high - low) * next_uniform(&draws);
}

/* The caller frees them. */
static inline void *some_bytes(size_t size)
{
    unsigned char *bytes = malloc(size + 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)next_bits(&draws);
    return bytes;
}

/* A fixture that gives each seed an empty working directory. */
static char scratch_folder[32];

static inline void enter_scratch_folder(void)
{
    snprintf(scratch_folder, sizeof scratch_folder, "unit-test-XXXXXX");
    ck_assert(mkdtemp(scratch_folder) && chdir(scratch_folder) == 0);
}

static inline int remove_scratch_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static inline void remove_scratch_folder(void)
{
    ck_assert(chdir("..") == 0 && nftw(scratch_folder, remove_scratch_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

#endif
