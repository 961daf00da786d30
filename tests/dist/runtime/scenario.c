#include "scenario.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

void await_nothing(WhimFuture *future)
{
    whim_wait(future);
    EXPECT(whim_future_size(future) == 0);
    whim_future_free(future);
}

int64_t await_int64(WhimFuture *future)
{
    const int64_t *result = whim_wait(future);
    EXPECT(whim_future_size(future) == sizeof *result);
    int64_t value = *result;
    whim_future_free(future);
    return value;
}

void await_quiescence(void)
{
    WhimFuture *quiet = whim_future();
    whim_on_quiescence(whim_fulfil(quiet));
    await_nothing(quiet);
}

void nap_milliseconds(long milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static void run(const Scenario *scenario)
{
    scenario->run();
    printf("passed %s\n", scenario->name);
}

static const Scenario *find(const char *name)
{
    for (const Scenario *scenario = scenarios; scenario->name; scenario++)
        if (strcmp(scenario->name, name) == 0)
            return scenario;
    whim_abort("there is no scenario %s", name);
}

static int drive(int argc, char **argv)
{
    for (const Scenario *scenario = scenarios; argc == 1 && scenario->name; scenario++)
        run(scenario);
    for (int i = 1; i < argc; i++)
        run(find(argv[i]));
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
