/* The time that device data takes from the job's first worker to its last: whimrun -n 2 -t 1 payloads */
#include "timing.h"

#include <whimbrel.h>

typedef struct {
    WhimStream *stream;
} Player;

static void player_destroy(void *object)
{
    whim_stream_destroy(((Player *)object)->stream);
}

WHIM_CHARE(Player, .destroy = player_destroy);

typedef struct {
    int64_t strokes;
    size_t size;
    WhimCallback done;
} Ball;

WHIM_METHOD(Player, player_hit, Ball)
{
    if (!self->stream)
        self->stream = whim_stream_create(whim_device(nullptr));
    void *block = whim_take_device_data(args, self->stream, nullptr);
    if (args->strokes == 0) {
        whim_device_free(self->stream, block);
        whim_stream_notify(self->stream, args->done);
        return;
    }
    if (!block) {
        block = whim_device_alloc(self->stream, args->size);
        whim_stream_zero(self->stream, block, args->size);
    }
    WhimCollection players = whim_self(self).collection;
    whim_send_device(self->stream, whim_at(players, players.size - 1 - whim_index(self)), player_hit,
                     &(Ball){args->strokes - 1, args->size, args->done}, .buffer = block, .size = args->size);
}

typedef struct {
    WhimCollection players;
    size_t size;
} Match;

static double rally(void *context, int64_t repetitions)
{
    const Match *match = context;
    WhimFuture *over = whim_future();
    double start = whim_seconds();
    whim_send(whim_at(match->players, 0), player_hit,
              &(Ball){2 * repetitions, match->size, whim_fulfil(over)});
    whim_wait(over);
    whim_future_free(over);
    return whim_seconds() - start;
}

static int drive(int, char **)
{
    const char *why_not = nullptr;
    if (!whim_device(&why_not))
        whim_abort("cannot use the GPU: %s", why_not);
    Match match = {.players = whim_group(Player)};
    for (match.size = SMALLEST_PAYLOAD; match.size <= LARGEST_PAYLOAD; match.size *= 16)
        print_payload_row(match.size, "", time_repetitions(rally, &match));
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
