/* The main program, from the options to the output. */
#include "driver.h"

#include "options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

constexpr double COURANT_NUMBER = 0.8;
/* The first steps are shorter, because the waves of a discontinuity are faster than any in the cells. */
constexpr int64_t SHORT_STEPS = 4;

typedef union {
    double fastest;
    uint64_t digest;
} Answer;

static Answer await(WhimFuture *future)
{
    Answer answer = {};
    const void *result = whim_wait(future);
    memcpy(&answer, result, whim_future_size(future));
    whim_future_free(future);
    return answer;
}

/* Returns the fastest signal afterwards. */
static double advance(WhimGrid blocks, int64_t step, double ratio)
{
    WhimFuture *future = whim_future();
    whim_broadcast(blocks.all, block_advance, &(Order){whim_fulfil(future), step, ratio});
    double fastest = await(future).fastest;
    if (!isfinite(fastest))
        whim_abort("step %" PRId64 " left a cell without positive density and pressure", step);
    return fastest;
}

static void write_header(const Options *options)
{
    const int64_t *cells = options->setup.cells;
    char header[HEADER_SIZE] = "\x93NUMPY\x01\x00";
    enum { PREFIX = 10 };
    header[PREFIX - 2] = HEADER_SIZE - PREFIX;
    int length = PREFIX + snprintf(header + PREFIX, HEADER_SIZE - PREFIX,
                                   "{'descr': '=f8', 'fortran_order': False, 'shape': (%zu, %" PRId64
                                   ", %" PRId64 ", %" PRId64 ")}",
                                   options->setup.problem.fields, cells[2], cells[1], cells[0]);
    memset(header + length, ' ', (size_t)(HEADER_SIZE - length));
    header[HEADER_SIZE - 1] = '\n';
    FILE *file = fopen(options->output, "wb");
    if (!file || fwrite(header, sizeof header, 1, file) != 1 || fclose(file) != 0)
        whim_abort("cannot write %s: %s", options->output, strerror(errno));
}

static void evolve(WhimGrid blocks, const Options *options)
{
    double width = 1 / (double)options->longest, time = 0;
    double fastest = advance(blocks, 0, 0), start = whim_seconds();
    int64_t step = 0;
    while (time < options->time && step < options->steps) {
        step++;
        double duration = COURANT_NUMBER * least(1, (double)step / SHORT_STEPS) * width / fastest;
        double end = least(time + duration, options->time);
        fastest = advance(blocks, step, (end - time) / width);
        time = end;
    }
    const int64_t *cells = options->setup.cells;
    double seconds = (whim_seconds() - start) / (double)(step ? step : 1);
    if (step > 0)
        fprintf(stderr, "A step took %.3f ms on the %s: %.1f million cell updates a second\n", 1e3 * seconds,
                options->setup.on_gpu ? "GPU" : "CPU",
                1e-6 * (double)(cells[0] * cells[1] * cells[2]) / seconds);

    WhimFuture *digested = whim_future();
    whim_broadcast(blocks.all, block_digest, &(Order){.done = whim_fulfil(digested)});
    printf("After %" PRId64 " steps the time is %.9g and the digest %016" PRIx64 "\n", step, time,
           await(digested).digest);
}

int drive(int argc, char **argv)
{
    Options options;
    if (!read_options(argc, argv, &options))
        return 0;
    /* A wrong name is refused before the run, and an old file lasts until after it. */
    FILE *trial = options.output ? fopen(options.output, "ab") : nullptr;
    if (options.output && (!trial || fclose(trial) != 0))
        whim_abort("cannot write %s: %s", options.output, strerror(errno));

    WhimGrid blocks = whim_grid_3d(Block, options.blocks[0], options.blocks[1], options.blocks[2]);
    WhimFuture *started = whim_future();
    whim_broadcast(blocks.all, block_start, &(Order){.done = whim_fulfil(started)}, .data = &options.setup,
                   .size = sizeof options.setup);
    await(started);
    evolve(blocks, &options);
    if (options.output) {
        write_header(&options);
        WhimFuture *written = whim_future();
        whim_broadcast(blocks.all, block_write, &(Order){.done = whim_fulfil(written)},
                       .data = options.output, .size = strlen(options.output) + 1);
        await(written);
    }
    return 0;
}
