#include "peak.h"

#include "../runtime/scenario.h"

#include <sys/resource.h>

typedef WhimNothing Gauge;
WHIM_CHARE(Gauge);

WHIM_METHOD(Gauge, read_gauge, Done)
{
    static int64_t first_kibibytes;
    struct rusage usage;
    EXPECT(getrusage(RUSAGE_SELF, &usage) == 0);
    if (!first_kibibytes)
        first_kibibytes = usage.ru_maxrss;
    int64_t growth = PEAK_IS_MEASURABLE ? (usage.ru_maxrss - first_kibibytes) >> 10 : 0;
    whim_contribute(self, WHIM_MAX_INT64, &growth, 1, args->done);
}

int64_t peak_growth_mebibytes(void)
{
    await_quiescence();
    WhimFuture *growth = whim_future();
    whim_broadcast(whim_node_group(Gauge), read_gauge, &(Done){whim_fulfil(growth)});
    return await_int64(growth);
}
