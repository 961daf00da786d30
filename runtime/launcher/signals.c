#include "launcher/signals.h"

#include "launcher/require.h"

#include <stddef.h>

static struct {
    int number;
    struct sigaction inherited;
} changed[] = {{.number = SIGHUP},  {.number = SIGINT},  {.number = SIGQUIT},
               {.number = SIGTERM}, {.number = SIGCHLD}, {.number = SIGPIPE}};
enum { CHANGED_COUNT = sizeof changed / sizeof *changed };

static sigset_t watched, inherited_mask;

void signals_take_over(void)
{
    sigemptyset(&watched);
    for (int i = 0; i < CHANGED_COUNT; i++) {
        int number = changed[i].number;
        sigaction(number, NULL, &changed[i].inherited);
        /* What nohup or a shell's & ignores stays ignored, except the two that whimrun depends on. */
        if (number == SIGPIPE) {
            signal(number, SIG_IGN);
        } else if (changed[i].inherited.sa_handler != SIG_IGN || number == SIGTERM || number == SIGCHLD) {
            signal(number, SIG_DFL);
            sigaddset(&watched, number);
        }
    }
    sigprocmask(SIG_BLOCK, &watched, &inherited_mask);
}

const sigset_t *signals_watched(void)
{
    return &watched;
}

void signals_run_loop(struct event_base *loop, event_callback_fn on_signal, void *context)
{
    struct event *events[CHANGED_COUNT] = {};
    for (int i = 0; i < CHANGED_COUNT; i++)
        if (sigismember(&watched, changed[i].number) == 1) {
            events[i] = require(evsignal_new(loop, changed[i].number, on_signal, context));
            require_success(evsignal_add(events[i], NULL));
        }
    sigprocmask(SIG_UNBLOCK, &watched, NULL);
    if (event_base_dispatch(loop) < 0)
        errx(EXIT_FAILURE, "the event loop failed");
    sigprocmask(SIG_BLOCK, &watched, NULL);
    for (int i = 0; i < CHANGED_COUNT; i++)
        if (events[i])
            event_free(events[i]);
}

void signals_restore(void)
{
    for (int i = 0; i < CHANGED_COUNT; i++)
        sigaction(changed[i].number, &changed[i].inherited, NULL);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}
