/* A test program is a list of scenarios, each a driver. Its arguments name those to run, in one job. */
#ifndef TESTS_DIST_RUNTIME_SCENARIO_H
#define TESTS_DIST_RUNTIME_SCENARIO_H

#include <whimbrel.h>

#define EXPECT(condition) \
    ((condition) ? (void)0 : whim_abort("%s:%d: expected %s", __FILE__, __LINE__, #condition))

typedef struct {
    const char *name;
    void (*run)(void);
} Scenario;

#define SCENARIO(function) {#function, function}

/* Each program defines this, ending with a zeroed entry. With no arguments it runs them all. */
extern const Scenario scenarios[];

typedef struct {
    WhimCallback done;
} Done;

/* Each waits for the future and frees it. */
void await_nothing(WhimFuture *future);
int64_t await_int64(WhimFuture *future);

void await_quiescence(void);
void nap_milliseconds(long milliseconds);

#endif
