/* Runs scenarios on a real GPU, through the shared library as a user's program would. */
#include "scenario.h"

#include <stdio.h>

enum { SKIPPED = 77 };

static int drive(int argc, char **argv)
{
    const char *why_not = NULL;
    if (whim_device(&why_not))
        return run_scenarios(argc, argv);
    printf("No GPU: %s\n", why_not);
    return SKIPPED;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
