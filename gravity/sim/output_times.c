#include "sim/output_times.h"

#include "io/memory.h"
#include "io/text_file.h"
#include "math/portable.h"

#include <ctype.h>
#include <unistd.h>

typedef struct {
    ListedSteps *listed;
    const Timeline *timeline;
} Listing;

static void add_step(ListedSteps *listed, uint64_t step)
{
    if ((listed->count & (listed->count - 1)) == 0) { /* full at each power of two */
        listed->steps = reallocarray(listed->steps, 2 * listed->count + 1, sizeof step);
        if (!listed->steps)
            whim_abort("out of memory for %zu output times", listed->count);
    }
    listed->steps[listed->count++] = step;
}

static bool find_step(const Timeline *timeline, int kind, double value, double *step, Failure *failure)
{
    if (kind == 'n') {
        *step = (double)timeline->input_step + ceil(value);
        return true;
    }
    if (kind != 't') {
        if (!timeline->cosmology.comoving)
            return FAIL(failure, "a redshift or expansion factor needs bComove; write a time as 't %g'",
                        value);
        double expansion = kind == 'a' ? value : 1 / (1 + value);
        double age = cosmology_age(&timeline->cosmology, expansion);
        if (isnan(age))
            return FAIL(failure, "this universe never has %c = %g", kind, value);
        value = age;
    }
    *step = timeline_step_reaching(timeline, value);
    return true;
}

static bool parse_entry(void *context, char *line, Failure *failure)
{
    const Listing *listing = context;
    cut_text(line, line + strcspn(line, "#"));
    int kind = tolower((unsigned char)*line);
    char *number = line;
    if (strchr("zatn", kind)) {
        number = skip_blanks(line + 1);
        number = skip_blanks(number + (*number == '='));
    } else {
        kind = 'z';
    }
    double value;
    double step;
    if (!parse_number(number, &value))
        return FAIL(failure, "expected a redshift, or z, a, t or n and a number, but found '%.80s'", line);
    if (!find_step(listing->timeline, kind, value, &step, failure))
        return false;
    if (step > (double)listing->timeline->origin_step && step <= (double)listing->timeline->last_step)
        add_step(listing->listed, (uint64_t)step);
    return true;
}

static int compare_steps(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Each entry gets a snapshot of its own, as in ChaNGa, even if that makes it late. */
static bool spread_out(ListedSteps *listed)
{
    if (listed->count)
        qsort(listed->steps, listed->count, sizeof *listed->steps, compare_steps);
    for (size_t i = 1; i < listed->count; i++)
        listed->steps[i] = GREATER(listed->steps[i], listed->steps[i - 1] + 1);
    return true;
}

static const char kind_of_file[] = "a text file of output times";

bool output_times_read(ListedSteps *listed, const char *path, const Timeline *timeline, Failure *failure)
{
    *listed = (ListedSteps){};
    if (access(path, F_OK) != 0)
        return true;
    LineParser parser = {kind_of_file, parse_entry, &(Listing){listed, timeline}};
    return text_file_read(&parser, path, failure) && spread_out(listed);
}

bool output_times_parse(ListedSteps *listed, const char *path, char *text, size_t size,
                        const Timeline *timeline, Failure *failure)
{
    *listed = (ListedSteps){};
    LineParser parser = {kind_of_file, parse_entry, &(Listing){listed, timeline}};
    return text_file_parse(&parser, path, text, size, failure) && spread_out(listed);
}

bool is_listed(const ListedSteps *listed, uint64_t step)
{
    return listed->count && bsearch(&step, listed->steps, listed->count, sizeof step, compare_steps);
}
