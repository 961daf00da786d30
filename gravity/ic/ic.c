#include "ic/ic.h"

#include "ic/plummer.h"
#include "io/chunks.h"
#include "io/memory.h"
#include "io/tipsy.h"
#include "sim/params.h"

#include <float.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static const char usage[] =
    "Usage: whimgrav ic plummer -n N -o FILE [--seed S] [--soft EPS] [--overwrite]\n\n"
    "Writes a Plummer sphere in equilibrium as a tipsy snapshot. G, the mass and the scale radius are 1.\n\n"
    "  -n N         the number of particles\n"
    "  -o FILE      the snapshot to write\n"
    "  --seed S     the same seed gives the same file (default 1)\n"
    "  --soft EPS   the softening length (default 0.5 / N^(1/3))\n"
    "  --overwrite  replace FILE if it exists\n";

typedef struct {
    double count, seed, softening; /* negative until given */
    const char *path;
    bool overwrites, wants_help;
} Request;

typedef struct {
    double position[3], velocity[3];
} Centre;

typedef struct {
    TipsyHeader header;
    TipsyTraits traits;
    uint64_t seed;
    Centre *chunk_sums;
    Centre centre;
    File file;
} Sphere;

static bool take_option(Request *request, int option, const char *word, Failure *failure)
{
    switch (option) {
    case 'n':
        return (parse_count(optarg, &request->count) && request->count <= UINT32_MAX) ||
               FAIL(failure, "-n is '%s', but must be a whole number from 0 to %" PRIu32, optarg, UINT32_MAX);
    case 's':
        return parse_count(optarg, &request->seed) ||
               FAIL(failure, "--seed is '%s', but must be a whole number from 0 to 2^53", optarg);
    case 'e':
        return (parse_number(optarg, &request->softening) && request->softening >= 0 &&
                request->softening <= FLT_MAX) ||
               FAIL(failure, "--soft is '%s', but must be a length, 0 or more", optarg);
    case 'o':
        request->path = optarg;
        return true;
    case 'w':
        request->overwrites = true;
        return true;
    case 'h':
        request->wants_help = true;
        return true;
    case ':':
        return FAIL(failure, "%s needs a value", word);
    default:
        return optopt ? FAIL(failure, "unknown option -%c; see whimgrav ic --help", optopt)
                      : FAIL(failure, "unknown option %s; see whimgrav ic --help", word);
    }
}

static bool parse_request(Request *request, int argc, char **argv, Failure *failure)
{
    static const struct option options[] = {
        {"seed", required_argument, NULL, 's'},
        {"soft", required_argument, NULL, 'e'},
        {"overwrite", no_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    *request = (Request){.count = -1, .seed = 1, .softening = -1};
    for (int option; (option = getopt_long(argc, argv, ":n:o:h", options, NULL)) != -1;)
        if (!take_option(request, option, argv[optind - 1], failure))
            return false;
    if (request->wants_help)
        return true;
    if (optind + 1 != argc || strcmp(argv[optind], "plummer") != 0)
        return FAIL(failure, "ic takes one kind of system, and knows only plummer; see whimgrav ic --help");
    if (request->count < 0 || !request->path)
        return FAIL(failure, "ic plummer needs -n N and -o FILE; see whimgrav ic --help");
    if (request->softening < 0)
        request->softening = plummer_softening((uint64_t)request->count);
    return true;
}

static bool sum_chunk(void *context, size_t first, size_t count, Failure *failure)
{
    (void)failure;
    const Sphere *sphere = context;
    Centre sum = {{0}, {0}};
    for (size_t id = first; id < first + count; id++) {
        Centre drawn;
        plummer_draw(sphere->seed, id, drawn.position, drawn.velocity);
        for (int axis = 0; axis < 3; axis++) {
            sum.position[axis] += drawn.position[axis];
            sum.velocity[axis] += drawn.velocity[axis];
        }
    }
    sphere->chunk_sums[first / CHUNK_RECORDS] = sum;
    return true;
}

/* Drawing each particle twice costs less than holding them all. */
static void find_centre(Sphere *sphere, size_t count)
{
    sphere->chunk_sums = allocate(chunk_count(count), sizeof *sphere->chunk_sums);
    for_each_chunk(count, sum_chunk, sphere, NULL);
    for (size_t chunk = 0; chunk < chunk_count(count); chunk++)
        for (int axis = 0; axis < 3; axis++) {
            sphere->centre.position[axis] += sphere->chunk_sums[chunk].position[axis] / (double)count;
            sphere->centre.velocity[axis] += sphere->chunk_sums[chunk].velocity[axis] / (double)count;
        }
    free(sphere->chunk_sums);
}

static bool write_chunk(void *context, size_t first, size_t count, Failure *failure)
{
    const Sphere *sphere = context;
    TipsyRecord *records = allocate(count, sizeof *records);
    for (size_t i = 0; i < count; i++) {
        records[i].traits = sphere->traits;
        plummer_draw(sphere->seed, first + i, records[i].position, records[i].velocity);
        for (int axis = 0; axis < 3; axis++) {
            records[i].position[axis] -= sphere->centre.position[axis];
            records[i].velocity[axis] -= sphere->centre.velocity[axis];
        }
    }
    bool ok = tipsy_write(&sphere->file, &sphere->header, first, count, records, failure);
    free(records);
    return ok;
}

static bool fill_draft(const Draft *draft, Sphere *sphere, Failure *failure)
{
    size_t count = tipsy_count(&sphere->header);
    find_centre(sphere, count);
    if (!draft_open(draft, &sphere->file, failure))
        return false;
    return file_close(&sphere->file, for_each_chunk(count, write_chunk, sphere, failure), failure);
}

bool ic_main(int argc, char **argv, Failure *failure)
{
    Request request;
    if (!parse_request(&request, argc, argv, failure))
        return false;
    if (request.wants_help) {
        printf("%s", usage);
        return true;
    }
    if (!request.overwrites && access(request.path, F_OK) == 0)
        return FAIL(failure, "%s: exists already; give --overwrite to replace it", request.path);
    Sphere sphere = {
        .header = {.counts = {[FAMILY_DARK] = (uint64_t)request.count}},
        .traits = {.mass = request.count > 0 ? (float)(1 / request.count) : 0,
                   .softening = (float)request.softening},
        .seed = (uint64_t)request.seed,
    };
    Draft draft;
    if (!tipsy_begin(&draft, request.path, &sphere.header, failure) ||
        !draft_finish(&draft, fill_draft(&draft, &sphere, failure), failure))
        return false;
    printf("Wrote %s: a Plummer sphere of %.0f particles with softening %g\n", request.path, request.count,
           request.softening);
    return true;
}
