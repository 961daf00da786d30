/* Runs scenarios on the test device. */
#include "gpu/driver.h"
#include "scenario.h"
#include "test_device.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char name[32];
} Prober;
WHIM_CHARE(Prober);

WHIM_METHOD(Prober, prober_check, WhimCallback)
{
    snprintf(self->name, sizeof self->name, "test device %d", whim_rank() % 2);
    EXPECT(strcmp(whim_device_name(whim_device(NULL)), self->name) == 0);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, *args);
}

SCENARIO(ranks_take_turns_at_devices)
{
    WhimFuture *checked = whim_future();
    WhimCallback done = whim_fulfil(checked);
    whim_broadcast(whim_group(Prober), prober_check, &done);
    whim_wait(checked);
}

/* Run it alone, with CUDA_VISIBLE_DEVICES empty. */
SCENARIO(absent_device_gives_a_reason)
{
    gpu_use_driver(&gpu_built_in_driver);
    const char *why_not = NULL;
    EXPECT(whim_device(NULL) == NULL);
    EXPECT(whim_device(&why_not) == NULL);
    EXPECT(why_not && strlen(why_not) > 0);
}

int main(int argc, char **argv)
{
    whim_take_gpu_options(&argc, argv);
    return test_device_run(argc, argv, run_scenarios);
}
