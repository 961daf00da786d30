#include "sim/stop.h"

#include "domain/result.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool is_signalled;

static void note_signal(int)
{
    atomic_store_explicit(&is_signalled, true, memory_order_relaxed);
}

static bool here_is_signalled(void)
{
    return atomic_load_explicit(&is_signalled, memory_order_relaxed);
}

typedef struct {
    WhimCallback done;
} SignalCommand;

WHIM_REDUCER(either, bool)
{
    *into |= *from;
}

/* The engines serve here only because each process has one. */
WHIM_METHOD(Engine, engine_catch_signals, SignalCommand)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, nullptr);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, args->done);
}

WHIM_METHOD(Engine, engine_report_signal, SignalCommand)
{
    whim_contribute(self, &either, &(bool){here_is_signalled()}, 1, args->done);
}

void stop_catch_signals(const System *system)
{
    WhimFuture *caught = whim_future();
    whim_broadcast(system->engines, engine_catch_signals, &(SignalCommand){whim_fulfil(caught)});
    take_result(caught, nullptr, 0);
}

static bool any_is_signalled(const System *system)
{
    bool answer = here_is_signalled();
    if (whim_rank_count() > 1) {
        WhimFuture *reported = whim_future();
        whim_broadcast(system->engines, engine_report_signal, &(SignalCommand){whim_fulfil(reported)});
        take_result(reported, &answer, sizeof answer);
    }
    return answer;
}

/* Until there has been a checkpoint, the load says roughly how long one takes. */
static bool is_out_of_time(const Run *run)
{
    double needed = 1.5 * fmax(run->progress.step_seconds, run->progress.pace) +
                    2 * fmax(run->checkpoint_seconds, run->load_seconds);
    return run->settings.wall_seconds > 0 &&
           whim_seconds() - run->began + needed > run->settings.wall_seconds;
}

StopCause stop_cause(const Run *run)
{
    if (access(STOP_FILE_NAME, F_OK) == 0)
        return STOP_FILE;
    if (run->progress.step == run->settings.timeline.last_step)
        return STOP_NONE;
    if (any_is_signalled(&run->system))
        return STOP_SIGNAL;
    return is_out_of_time(run) ? STOP_WALL_TIME : STOP_NONE;
}

const char *stop_cause_name(StopCause cause)
{
    static const char *const names[] = {[STOP_FILE] = "the file " STOP_FILE_NAME,
                                        [STOP_SIGNAL] = "SIGTERM",
                                        [STOP_WALL_TIME] = "iWallRunTime"};
    return names[cause];
}
