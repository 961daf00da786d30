#include "harness/matrix.h"

#include "base/layout.h"
#include "harness/text.h"
#include "launcher/require.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

static const struct {
    const char *option, *expected;
    uint64_t least, most; /* both 0 if the axis takes no numbers */
    const char *words[4];
} rules[AXIS_COUNT] = {
    [PROCESSES] = {"-n", "", 1, 1 << RANK_BITS, {NULL}},
    [THREADS] = {"-t", "", 1, MOST_WORKERS_PER_PROCESS, {NULL}},
    [TRANSPORT] = {"--transport", "auto, shm or tcp", 0, 0, {"auto", "shm", "tcp"}},
    [CHAOS] = {"--chaos", "'" NO_CHAOS "' or ", 0, UINT64_MAX, {NO_CHAOS}},
};

const char *axis_option(AxisId axis)
{
    return rules[axis].option;
}

static void clear_axis(Axis *axis)
{
    for (size_t i = 0; i < axis->count; i++)
        free(axis->values[i]);
    free(axis->values);
    *axis = (Axis){};
}

static void append_value(Axis *axis, char *value)
{
    bool full = (axis->count & (axis->count - 1)) == 0; /* the capacity is a power of two */
    if (full)
        axis->values = require(reallocarray(axis->values, axis->count ? 2 * axis->count : 1, sizeof value));
    axis->values[axis->count++] = value;
}

static bool read_number(char **text, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, text, 10);
    return errno == 0;
}

static bool read_range(char *text, uint64_t *first, uint64_t *last)
{
    if (!read_number(&text, first))
        return false;
    *last = *first;
    if (*text == '-') {
        text++;
        if (!read_number(&text, last))
            return false;
    }
    return *text == '\0' && *first <= *last;
}

static char *append_item(Axis *axis, AxisId id, char *item)
{
    for (const char *const *word = rules[id].words; *word; word++)
        if (strcmp(item, *word) == 0) {
            append_value(axis, require(strdup(item)));
            return NULL;
        }
    if (!rules[id].most)
        return text_format("%s needs %s, not '%s'", rules[id].option, rules[id].expected, item);
    uint64_t first, last;
    if (!read_range(item, &first, &last) || first < rules[id].least || last > rules[id].most)
        return text_format("%s needs %snumbers and rising ranges from %" PRIu64 " to %" PRIu64 ", not '%s'",
                           rules[id].option, rules[id].expected, rules[id].least, rules[id].most, item);
    if (last - first >= MOST_RUNS || axis->count + (last - first) >= MOST_RUNS)
        return text_format("%s has more than %d values", rules[id].option, MOST_RUNS);
    for (uint64_t step = 0; step <= last - first; step++)
        append_value(axis, text_format("%" PRIu64, first + step));
    return NULL;
}

char *matrix_set(Matrix *matrix, AxisId axis, const char *list)
{
    clear_axis(&matrix->axes[axis]);
    char *copy = require(strdup(list)), *complaint = NULL;
    for (char *rest = copy; rest && !complaint;)
        complaint = append_item(&matrix->axes[axis], axis, strsep(&rest, ","));
    free(copy);
    return complaint;
}

void matrix_free(Matrix *matrix)
{
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        clear_axis(&matrix->axes[axis]);
}

/* Counts like an odometer, the seed fastest. Returns false after the last combination. */
static bool advance(const Matrix *matrix, const Setting *setting, size_t at[AXIS_COUNT])
{
    for (int axis = AXIS_COUNT - 1; axis >= 0; axis--) {
        bool matters = axis != TRANSPORT || setting->values[TRANSPORT];
        if (matters && ++at[axis] < matrix->axes[axis].count)
            return true;
        at[axis] = 0;
    }
    return false;
}

static Setting setting_at(const Matrix *matrix, const size_t at[AXIS_COUNT])
{
    Setting setting;
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        setting.values[axis] = matrix->axes[axis].values[at[axis]];
    if (strcmp(setting.values[PROCESSES], "1") == 0)
        setting.values[TRANSPORT] = NULL;
    if (strcmp(setting.values[CHAOS], NO_CHAOS) == 0)
        setting.values[CHAOS] = NULL;
    return setting;
}

Setting *matrix_expand(const Matrix *matrix, size_t *count)
{
    /* Only the pages that are used take memory. */
    Setting *settings = require(malloc(MOST_RUNS * sizeof *settings));
    size_t at[AXIS_COUNT] = {};
    for (size_t run = 0; run < MOST_RUNS; run++) {
        settings[run] = setting_at(matrix, at);
        if (!advance(matrix, &settings[run], at)) {
            *count = run + 1;
            return settings;
        }
    }
    free(settings);
    return NULL;
}
