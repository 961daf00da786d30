#include "balance/scales.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static void play(Scales *scales, int node)
{
    int left = scales->winners[2 * node], right = scales->winners[2 * node + 1];
    double difference = scales->totals[left] - scales->totals[right];
    scales->winners[node] = difference < 0 || (difference == 0 && left < right) ? left : right;
}

Scales scales_open(const WhimLoads *loads, const int *workers)
{
    int count = loads->worker_count;
    Scales scales = {count, memory_zeroed((size_t)count, sizeof(double)),
                     memory_zeroed(2 * (size_t)count, sizeof(int))};
    for (int64_t index = 0; workers && index < loads->count; index++)
        scales.totals[workers[index]] += loads->loads[index];
    for (int worker = 0; worker < count; worker++)
        scales.winners[count + worker] = worker;
    for (int node = count - 1; node > 0; node--)
        play(&scales, node);
    return scales;
}

void scales_close(Scales *scales)
{
    free(scales->totals);
    free(scales->winners);
}

void scales_add(Scales *scales, int worker, double amount)
{
    scales->totals[worker] += amount;
    for (int node = (scales->count + worker) / 2; node > 0; node /= 2)
        play(scales, node);
}

int scales_lightest(const Scales *scales)
{
    return scales->winners[1];
}

double loads_total(const WhimLoads *loads)
{
    double total = 0;
    for (int64_t index = 0; index < loads->count; index++)
        total += loads->loads[index];
    return total;
}

double loads_imbalance(const WhimLoads *loads, const int *workers)
{
    Scales scales = scales_open(loads, workers);
    double largest = 0;
    for (int worker = 0; worker < scales.count; worker++)
        largest = fmax(largest, scales.totals[worker]);
    scales_close(&scales);
    return largest > 0 ? largest / loads_total(loads) * loads->worker_count : 1;
}
