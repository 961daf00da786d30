/* A custom reducer finds the widest gap between primes, even one that spans two chares' ranges:
 * whimrun -n 2 ./primes */
#include <stdio.h>
#include <whimbrel.h>

enum { SEARCHERS = 20, RANGE = 50000 };

typedef struct {
    int count, first, last;
    int gap, gap_start;
} Primes;

/* `from` lies directly above `into`. */
static void append(Primes *into, const Primes *from)
{
    if (into->count == 0) {
        *into = *from;
    } else if (from->count > 0) {
        if (from->first - into->last > into->gap) {
            into->gap = from->first - into->last;
            into->gap_start = into->last;
        }
        if (from->gap > into->gap) {
            into->gap = from->gap;
            into->gap_start = from->gap_start;
        }
        into->count += from->count;
        into->last = from->last;
    }
}

WHIM_REDUCER(join_primes, Primes)
{
    append(into, from);
}

static bool is_prime(int number)
{
    for (int factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return number > 1;
}

typedef struct {
    Primes found;
} Searcher;
WHIM_CHARE(Searcher);

typedef struct {
    WhimCallback done;
} Search;

WHIM_METHOD(Searcher, search, Search)
{
    int start = (int)whim_index(self) * RANGE;
    for (int number = start; number < start + RANGE; number++)
        if (is_prime(number))
            append(&self->found, &(Primes){.count = 1, .first = number, .last = number});
    whim_contribute(self, &join_primes, &self->found, 1, args->done);
}

static int drive(int argc, char **argv)
{
    (void)argc, (void)argv;
    WhimFuture *result = whim_future();
    whim_broadcast(whim_array(Searcher, SEARCHERS), search, &(Search){whim_fulfil(result)});
    const Primes *primes = whim_wait(result);
    printf("There are %d primes below %d; the widest gap is %d, after %d\n", primes->count, SEARCHERS * RANGE,
           primes->gap, primes->gap_start);
    whim_future_free(result);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
