/* From the command line to a problem, and its division into blocks. */
#include "options.h"

#include "kernels.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

static const char usage[] =
    "usage: cloudwind [OPTION...]\n"
    "  --problem cloud|sod    a cloud in a wind, or a shock tube along the longest edge\n"
    "  --cells XxYxZ          128x32x32\n"
    "  --scalars N            passive scalars: 1\n"
    "  --time T               when to stop: 0.2\n"
    "  --steps N              stop after so many steps, if that is sooner\n"
    "  --device auto|cpu|gpu\n"
    "  --blocks XxYxZ         one for each worker, or on GPUs for each process\n"
    "  --output FILE          the last state, in NumPy's format\n";

/* With no more than these, no size overflows. */
constexpr int64_t MOST_COUNTED = 1'000'000'000;
constexpr double MOST_VALUES = 1e15;

static int64_t read_count(const char *option, const char *text)
{
    char *rest;
    int64_t count = strtoll(text, &rest, 10);
    if (rest == text || *rest || count < 0 || count > MOST_COUNTED)
        whim_abort("--%s takes a whole number from 0 to %" PRId64 ", not '%s'", option, MOST_COUNTED, text);
    return count;
}

static void read_shape(const char *option, char *text, int64_t shape[3])
{
    char *rest = text;
    for (int axis = 0; axis < 3; axis++, rest++) {
        shape[axis] = strtoll(rest, &rest, 10);
        bool ends_well = axis < 2 ? *rest == 'x' || *rest == 'X' : !*rest;
        if (!ends_well || shape[axis] < 1 || shape[axis] > MOST_COUNTED)
            whim_abort("--%s takes three numbers from 1 to %" PRId64 ", like 8x4x4, not '%s'", option,
                       MOST_COUNTED, text);
    }
}

static double read_time(const char *text)
{
    char *rest;
    double time = strtod(text, &rest);
    if (rest == text || *rest || !isfinite(time) || time < 0)
        whim_abort("--time takes a number that is not negative, not '%s'", text);
    return time;
}

static bool wants_gpu(const char *device)
{
    if (strcmp(device, "cpu") == 0)
        return false;
    if (strcmp(device, "gpu") != 0 && strcmp(device, "auto") != 0)
        whim_abort("--device is auto, cpu or gpu, not '%s'", device);
    const char *why_not = "this program was built without CUDA";
    bool has_gpu = &gpu_kernels && whim_device(&why_not);
    if (!has_gpu && strcmp(device, "gpu") == 0)
        whim_abort("cannot use the GPU: %s", why_not);
    return has_gpu;
}

static Rules rules_for(double gamma)
{
    return (Rules){.gamma = gamma, .heat_capacity = 1 / (gamma - 1)};
}

/* The wind's sound speed is 1, and the cloud has the same pressure. */
static Problem cloud_in(const int64_t cells[3])
{
    double radius = (double)MIN(cells[0], MAX(cells[1], cells[2])) / 8;
    return (Problem){.rules = rules_for(5.0 / 3),
                     .inside = {.density = 100, .pressure = 0.6},
                     .outside = {.density = 1, .u = 1.5, .pressure = 0.6},
                     .centre = {4 * radius, (double)cells[1] / 2, (double)cells[2] / 2},
                     .weight = {1, 1, 1},
                     .radius = radius};
}

static Problem tube_in(const int64_t cells[3], int64_t longest)
{
    Problem tube = {.rules = rules_for(1.4),
                    .inside = {.density = 1, .pressure = 1},
                    .outside = {.density = 0.125, .pressure = 0.1},
                    .radius = (double)longest / 2};
    tube.weight[cells[0] == longest ? 0 : cells[1] == longest ? 1 : 2] = 1;
    return tube;
}

static int64_t largest_prime_factor(int64_t number)
{
    for (int64_t factor = 2; factor < number; factor++)
        while (factor < number && number % factor == 0)
            number /= factor;
    return number;
}

/* Gives each prime factor of `count`, the largest first, to the axis along which blocks are longest. */
static void divide_box(const int64_t cells[3], int64_t count, int64_t blocks[3])
{
    int64_t lengths[] = {cells[0], cells[1], cells[2]};
    blocks[0] = blocks[1] = blocks[2] = 1;
    for (int64_t factor; count > 1; count /= factor) {
        factor = largest_prime_factor(count);
        int best = 2;
        for (int axis = 1; axis >= 0; axis--)
            if (lengths[axis] > lengths[best])
                best = axis;
        if (lengths[best] / factor >= HALO) {
            lengths[best] /= factor;
            blocks[best] *= factor;
        }
    }
}

static void complete(Options *options, const char *problem, int64_t scalars)
{
    Setup *setup = &options->setup;
    const int64_t *cells = setup->cells;
    if ((double)cells[0] * (double)cells[1] * (double)cells[2] * (double)(FIRST_SCALAR + scalars) >
        MOST_VALUES)
        whim_abort("--cells and --scalars ask for more than %g values", MOST_VALUES);
    options->longest = MAX(cells[0], MAX(cells[1], cells[2]));
    setup->has_wind = strcmp(problem, "cloud") == 0;
    if (!setup->has_wind && strcmp(problem, "sod") != 0)
        whim_abort("--problem is cloud or sod, not '%s'", problem);
    setup->problem = setup->has_wind ? cloud_in(cells) : tube_in(cells, options->longest);
    setup->problem.fields = (size_t)(FIRST_SCALAR + scalars);

    if (!options->blocks[0])
        divide_box(cells, whim_rank_count() * (setup->on_gpu ? 1 : whim_worker_count()), options->blocks);
    for (int axis = 0; axis < 3; axis++)
        if (options->blocks[axis] > MAX(1, cells[axis] / HALO))
            whim_abort("--blocks leaves a block fewer than %d cells along %c", HALO, "xyz"[axis]);
}

bool read_options(int argc, char **argv, Options *options)
{
    static const struct option known[] = {
        {"problem", required_argument, nullptr, 'p'}, {"cells", required_argument, nullptr, 'c'},
        {"scalars", required_argument, nullptr, 's'}, {"time", required_argument, nullptr, 't'},
        {"steps", required_argument, nullptr, 'n'},   {"device", required_argument, nullptr, 'd'},
        {"blocks", required_argument, nullptr, 'b'},  {"output", required_argument, nullptr, 'o'},
        {"help", no_argument, nullptr, 'h'},          {}};
    *options = (Options){.setup.cells = {128, 32, 32}, .time = 0.2, .steps = INT64_MAX};
    const char *problem = "cloud", *device = "auto";
    int64_t scalars = 1;
    for (int option; (option = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
        switch (option) {
        case 'p':
            problem = optarg;
            break;
        case 'c':
            read_shape("cells", optarg, options->setup.cells);
            break;
        case 's':
            scalars = read_count("scalars", optarg);
            break;
        case 't':
            options->time = read_time(optarg);
            break;
        case 'n':
            options->steps = read_count("steps", optarg);
            break;
        case 'd':
            device = optarg;
            break;
        case 'b':
            read_shape("blocks", optarg, options->blocks);
            break;
        case 'o':
            options->output = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            return false;
        default:
            whim_abort("--help lists the options");
        }
    }
    if (optind < argc)
        whim_abort("'%s' is not an option; --help lists them", argv[optind]);
    options->setup.on_gpu = wants_gpu(device);
    complete(options, problem, scalars);
    return true;
}
