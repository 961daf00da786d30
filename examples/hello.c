/* Eight chares say hello and add up their indices: whimrun -n 2 ./hello */
#include <inttypes.h>
#include <stdio.h>
#include <whimbrel.h>

typedef struct {
    int greetings;
} Greeter;
WHIM_CHARE(Greeter);

typedef struct {
    WhimCallback done;
} Greet;

WHIM_METHOD(Greeter, greet, Greet)
{
    int64_t index = whim_index(self);
    self->greetings++;
    printf("Hello from chare %" PRId64 " in process %d\n", index, whim_rank());
    whim_contribute(self, WHIM_SUM_INT64, &index, 1, args->done);
}

static int drive(int argc, char **argv)
{
    (void)argc, (void)argv;
    WhimCollection greeters = whim_array(Greeter, 8);
    WhimFuture *sum = whim_future();
    whim_broadcast(greeters, greet, &(Greet){whim_fulfil(sum)});
    printf("The indices add up to %" PRId64 "\n", *(const int64_t *)whim_wait(sum));
    whim_future_free(sum);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
