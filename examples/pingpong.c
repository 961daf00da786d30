/* Two chares bounce a ball and time it: whimrun -n 2 -t 1 ./pingpong */
#include <stdio.h>
#include <whimbrel.h>

enum { ROUND_TRIPS = 1000 };

typedef struct {
    int hits;
} Player;
WHIM_CHARE(Player);

typedef struct {
    int hits_left;
    WhimCallback done;
} Ball;

WHIM_METHOD(Player, hit, Ball)
{
    if (args->hits_left == 0) {
        whim_reply(args->done, &self->hits, sizeof self->hits);
        return;
    }
    self->hits++;
    WhimChare other = whim_at(whim_self(self).collection, 1 - whim_index(self));
    whim_send(other, hit, &(Ball){args->hits_left - 1, args->done});
}

/* Returns how often the first player has hit the ball so far. */
static int rally(WhimCollection players, int round_trips)
{
    WhimFuture *over = whim_future();
    whim_send(whim_at(players, 0), hit, &(Ball){2 * round_trips, whim_fulfil(over)});
    int hits = *(const int *)whim_wait(over);
    whim_future_free(over);
    return hits;
}

static int drive(int argc, char **argv)
{
    (void)argc, (void)argv;
    WhimCollection players = whim_array(Player, 2);
    int hits_before = rally(players, 1); /* the first message opens the connection */
    double started = whim_seconds();
    int round_trips = rally(players, ROUND_TRIPS) - hits_before;
    printf("%d round trips took %.2f us each\n", round_trips, 1e6 * (whim_seconds() - started) / round_trips);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
