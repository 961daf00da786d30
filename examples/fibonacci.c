/* A chare for each call of a recursion, spread by work stealing: whimrun -n 2 -t 4 ./fibonacci 30 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <whimbrel.h>

enum { SERIAL_BELOW = 3, USUAL_N = 30, LARGEST_N = 92 };

typedef struct {
    WhimCallback parent;
    int64_t sum;
    int answers;
} Call;
WHIM_CHARE(Call);

typedef struct {
    int n;
    WhimCallback parent;
} Question;

static int64_t serial_fibonacci(int n)
{
    return n < 2 ? n : serial_fibonacci(n - 1) + serial_fibonacci(n - 2);
}

static void answer(Call *self, WhimCallback parent, int64_t value)
{
    whim_reply(parent, &value, sizeof value);
    whim_end(self);
}

WHIM_METHOD(Call, call_add, WhimReply)
{
    self->sum += *(const int64_t *)whim_data(args);
    if (++self->answers == 2)
        answer(self, self->parent, self->sum);
}

WHIM_METHOD(Call, call_begin, Question)
{
    if (args->n < SERIAL_BELOW) {
        answer(self, args->parent, serial_fibonacci(args->n));
        return;
    }
    self->parent = args->parent;
    WhimCallback add = whim_callback(whim_self(self), call_add, 0);
    whim_spawn(call_begin, &(Question){args->n - 1, add});
    whim_spawn(call_begin, &(Question){args->n - 2, add});
}

static int drive(int argc, char **argv)
{
    char *end = "";
    long n = argc > 1 ? strtol(argv[1], &end, 10) : USUAL_N;
    if (argc > 2 || *end || (argc > 1 && end == argv[1]) || n < 0 || n > LARGEST_N) {
        fprintf(stderr, "usage: fibonacci [N], with N from 0 to %d\n", LARGEST_N);
        return 2;
    }
    double started = whim_seconds();
    WhimFuture *result = whim_future();
    whim_spawn(call_begin, &(Question){(int)n, whim_fulfil(result)});
    printf("fib(%ld) = %" PRId64 "\n", n, *(const int64_t *)whim_wait(result));
    fprintf(stderr, "It took %.4f s\n", whim_seconds() - started);
    whim_future_free(result);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
