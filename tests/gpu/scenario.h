/* A scenario is a driver that the command line picks by name. One that returns has passed. */
#ifndef TESTS_GPU_SCENARIO_H
#define TESTS_GPU_SCENARIO_H

#include <whimbrel.h>

#define EXPECT(condition) \
    ((condition) ? (void)0 : whim_abort("%s:%d: expected %s", __FILE__, __LINE__, #condition))

typedef struct Scenario {
    const char *name;
    void (*run)(void);
    struct Scenario *next;
} Scenario;

#define SCENARIO(name)                                  \
    static void name(void);                             \
    [[gnu::constructor]] static void add_##name(void)   \
    {                                                   \
        static Scenario scenario = {#name, name, NULL}; \
        add_scenario(&scenario);                        \
    }                                                   \
    static void name(void)

void add_scenario(Scenario *scenario);
/* Runs the scenarios that the arguments name, in turn. */
int run_scenarios(int argc, char **argv);

WhimStream *new_stream(void);
/* For the driver: runs the scheduler until the work now on the stream has completed. */
void finish(WhimStream *stream);

#endif
