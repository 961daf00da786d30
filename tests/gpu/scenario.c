#include "scenario.h"

#include <string.h>

static Scenario *scenarios;

void add_scenario(Scenario *scenario)
{
    scenario->next = scenarios;
    scenarios = scenario;
}

static const Scenario *find_scenario(const char *name)
{
    for (const Scenario *scenario = scenarios; scenario; scenario = scenario->next)
        if (strcmp(scenario->name, name) == 0)
            return scenario;
    whim_abort("there is no scenario %s", name);
}

int run_scenarios(int argc, char **argv)
{
    if (argc < 2)
        whim_abort("usage: %s SCENARIO...", argv[0]);
    for (int i = 1; i < argc; i++)
        find_scenario(argv[i])->run();
    return 0;
}

WhimStream *new_stream(void)
{
    return whim_stream_create(whim_device(NULL));
}

void finish(WhimStream *stream)
{
    WhimFuture *done = whim_future();
    whim_stream_notify(stream, whim_fulfil(done));
    whim_wait(done);
    EXPECT(whim_future_size(done) == 0);
    whim_future_free(done);
}
