/* Seeded mutations of parameter files and .red files. Each must be read, or refused with its file's name. The
 * sanitizers check the rest. */
#include "sim_suites.h"

#include "io/memory.h"
#include "sim/param_file.h"
#include "sim/settings.h"

#include <math.h>

constexpr size_t LONGEST_TEXT = 1024;
constexpr int TRIES = 400;

static const char *const scraps[] = {
    "=",      "#",      "\"",
    "'",      "\r",     "\n",
    "\r\n",   " ",      "\t",
    "\xC2",   "\xA0",   "\xEF\xBB\xBF",
    "\u201c", "\u201d", "-",
    "e",      ".",      "0",
    "1e308",  "1e-320", "9007199254740993",
    "nan",    "inf",    "true",
    "%s%n",   ";",      "//",
    "z",      "a ",     "t ",
    "n ",
};

static size_t below(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

/* Returns a block of just the right size, so that reading past it is caught. */
static char *mutate(const char *original, unsigned *seed, size_t *size)
{
    char text[LONGEST_TEXT];
    *size = strlen(original);
    memcpy(text, original, *size + 1);
    for (size_t edits = 1 + below(seed, 3); edits > 0; edits--) {
        size_t place = below(seed, *size + 1);
        size_t cut = below(seed, 8) ? below(seed, 3) : LONGEST_TEXT;
        cut = cut < *size - place ? cut : *size - place;
        char byte = (char)below(seed, 256);
        const char *scrap = below(seed, 4) ? scraps[below(seed, LENGTH(scraps))] : &byte;
        size_t length = scrap == &byte ? 1 : strlen(scrap);
        memmove(text + place + length, text + place + cut, *size - place - cut + 1);
        for (size_t i = 0; i < length; i++)
            text[place + i] = scrap[i];
        *size += length - cut;
    }
    return duplicate(text, *size + 1, 1);
}

static const char parameters[] =
    "# a box\nachInFile = \"in put\"\nachOutName = run # x\nbComove = 1\ndHubble0 = 2.9\ndOmega0 = 0.3\n"
    "dLambda = 0.7\ndRedTo = 0\nnSteps = 128\niStartStep = 2\ndEta = .2;\nbPhysicalSoft = on\ndSoftMax = 9\n";

static void check_sound(const Settings *settings)
{
    const Timeline *timeline = &settings->timeline;
    ck_assert(settings->tolerance > 0 && settings->piece_count > 0 && *settings->output_prefix);
    ck_assert(timeline->last_step == 0 ||
              (timeline->last_step > timeline->first_step && timeline->big_step > 0 &&
               isfinite(timeline_time(timeline, timeline->last_step))));
}

START_TEST(mutated_parameters_are_sound_or_refused)
{
    unsigned seed = (unsigned)_i;
    int accepted = 0;
    for (int i = 0; i < TRIES; i++) {
        size_t size;
        char *text = mutate(parameters, &seed, &size);
        Params *params = params_create();
        Settings settings;
        Failure failure = {""};
        if (!param_file_parse(params, "a.param", text, size, &failure)) {
            ASSERT_HOLDS(failure.text, "a.param:");
        } else if (settings_resolve(&settings, params, nullptr, 1, &failure) &&
                   timeline_start(&settings.timeline, params, 0.05, &failure)) {
            check_sound(&settings);
            accepted++;
        } else {
            ck_assert(failure_is_set(&failure));
        }
        params_destroy(params);
        free(text);
    }
    ck_assert(accepted > 0 && accepted < TRIES);
}

START_TEST(mutated_output_times_ascend_or_are_refused)
{
    const Timeline timeline = {.cosmology = {.comoving = true, .hubble = 1, .matter = 1},
                               .last_step = 100,
                               .origin_time = 0.01,
                               .big_step = 0.007};
    unsigned seed = (unsigned)_i;
    int accepted = 0;
    for (int i = 0; i < TRIES; i++) {
        size_t size;
        char *text = mutate("# times\nz 3\n2.5\na = 0.5\nt 0.4 # x\n\nn 6\n0\n", &seed, &size);
        ListedSteps listed;
        Failure failure = {""};
        if (output_times_parse(&listed, "a.red", text, size, &timeline, &failure)) {
            for (size_t entry = 0; entry < listed.count; entry++)
                ck_assert_uint_gt(listed.steps[entry], entry ? listed.steps[entry - 1] : 0);
            accepted++;
        } else {
            ASSERT_HOLDS(failure.text, "a.red:");
        }
        free(listed.steps);
        free(text);
    }
    ck_assert(accepted > 0 && accepted < TRIES);
}

/* The loop's index is the seed. */
TCase *fuzz_tests(void)
{
    TCase *tests = tcase_create("fuzz");
    tcase_add_loop_test(tests, mutated_parameters_are_sound_or_refused, 0, 8);
    tcase_add_loop_test(tests, mutated_output_times_ascend_or_are_refused, 0, 8);
    return tests;
}
