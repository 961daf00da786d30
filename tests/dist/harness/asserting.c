/* A chare in each process asserts that it is not on the rank that an argument names: asserting RANK [VALUES].
 * With VALUES the assertion has a message. */
#define NDEBUG

#include <stdlib.h>
#include <whimbrel.h>
#include <whimbrel/test.h>

typedef struct {
    int evaluations;
} Checker;
WHIM_CHARE(Checker);

typedef struct {
    int culprit;
    bool with_values;
} Check;

WHIM_METHOD(Checker, check, Check)
{
    WHIM_ASSERT(++self->evaluations == (int[]){0, 1}[1]);
    WHIM_ASSERTF(++self->evaluations == 2, "evaluated again");
    if (args->with_values)
        WHIM_ASSERTF(whim_rank() % 100 != args->culprit, "%d evaluations", self->evaluations);
    WHIM_ASSERT(whim_rank() % 100 != args->culprit);
}

static int drive(int argc, char **argv)
{
    if (argc < 2)
        return WHIM_TEST_SKIPPED;
    whim_broadcast(whim_node_group(Checker), check, &(Check){(int)strtol(argv[1], NULL, 10), argc > 2});
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
