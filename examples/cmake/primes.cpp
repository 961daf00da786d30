/* A program in C++: chares sieve a stretch of numbers each, and keep their primes in a vector. */
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <vector>
#include <whimbrel.h>

struct Sieve {
    std::vector<int64_t> primes;
};

static void sieve_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, static_cast<Sieve *>(object)->primes);
}
WHIM_CHARE(Sieve, .pack = sieve_pack);

WHIM_METHOD(Sieve, sieve_count, WhimCallback)
{
    auto count = static_cast<int64_t>(self->primes.size());
    whim_contribute(self, WHIM_SUM_INT64, &count, 1, *args);
}

struct Sift {
    int64_t length;
    WhimCallback done;
};

WHIM_METHOD(Sieve, sieve_sift, Sift)
{
    int64_t first = 2 + whim_index(self) * args->length, end = first + args->length;
    std::vector<bool> is_multiple(args->length);
    for (int64_t factor = 2; factor * factor < end; factor++)
        for (int64_t n = std::max(factor, (first + factor - 1) / factor) * factor; n < end; n += factor)
            is_multiple[n - first] = true;
    for (int64_t n = first; n < end; n++)
        if (!is_multiple[n - first])
            self->primes.push_back(n);
    whim_send(whim_self(self), sieve_count, args->done);
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, [](int, char **) {
        WhimFuture *count = whim_future();
        whim_broadcast(whim_array(Sieve, 100), sieve_sift, Sift{1000, whim_fulfil(count)});
        std::printf("%" PRId64 " primes\n", *static_cast<const int64_t *>(whim_wait(count)));
        whim_future_free(count);
        return 0;
    });
}
