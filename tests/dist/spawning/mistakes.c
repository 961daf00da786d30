/* Each scenario must end the job with a message. */
#include "../runtime/scenario.h"

typedef WhimNothing Moth;
WHIM_CHARE(Moth);
typedef WhimNothing Lamp;
WHIM_CHARE(Lamp);

WHIM_METHOD(Moth, flutter, WhimNothing)
{
}

WHIM_METHOD(Lamp, burn_out, WhimNothing)
{
    whim_end(self);
}

typedef struct {
    bool ends;
    WhimCallback done;
} Hatch;

WHIM_METHOD(Moth, hatch, Hatch)
{
    WhimChare chare = whim_self(self);
    whim_reply(args->done, &chare, sizeof chare);
    if (args->ends)
        whim_end(self);
}

static WhimChare spawn_moth(bool ends)
{
    WhimFuture *hatched = whim_future();
    whim_spawn(hatch, &(Hatch){ends, whim_fulfil(hatched)});
    return *(const WhimChare *)whim_wait(hatched);
}

static void send_after_the_end(void)
{
    whim_send(spawn_moth(true), flutter, WHIM_NOTHING);
}

/* On one worker, the second moth has the first one's slot and memory. */
static void send_to_a_predecessor(void)
{
    WhimChare first = spawn_moth(true);
    spawn_moth(false);
    whim_send(first, flutter, WHIM_NOTHING);
}

static void wrong_type(void)
{
    whim_send(spawn_moth(false), burn_out, WHIM_NOTHING);
}

static void end_of_a_member(void)
{
    whim_send(whim_chare(Lamp, 0), burn_out, WHIM_NOTHING);
}

WHIM_METHOD(Moth, join_barrier, WhimNothing)
{
    whim_contribute(self, WHIM_BARRIER, NULL, 0, (WhimCallback){});
}

static void contribution(void)
{
    whim_spawn(join_barrier, WHIM_NOTHING);
}

static void broadcast(void)
{
    whim_broadcast(spawn_moth(false).collection, flutter, WHIM_NOTHING);
}

static void stall(void)
{
    for (int i = 0; i < 100; i++)
        whim_spawn(flutter, WHIM_NOTHING);
    whim_wait(whim_future());
}

const Scenario scenarios[] = {
    SCENARIO(send_after_the_end),
    SCENARIO(send_to_a_predecessor),
    SCENARIO(wrong_type),
    SCENARIO(end_of_a_member),
    SCENARIO(contribution),
    SCENARIO(broadcast),
    SCENARIO(stall),
    {},
};
