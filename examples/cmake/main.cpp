/* A driver in C++. */
#include "squares.h"

#include <cinttypes>
#include <cstdio>
#include <memory>

int main(int argc, char **argv)
{
    return whim_run(argc, argv, [](int, char **) {
        std::unique_ptr<WhimFuture, decltype(&whim_future_free)> sum(whim_future(), whim_future_free);
        sum_squares(100, whim_fulfil(sum.get()));
        std::printf("%" PRId64 "\n", *static_cast<const int64_t *>(whim_wait(sum.get())));
        return 0;
    });
}
