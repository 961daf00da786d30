/* The total load of each worker under a plan, and which worker has the least. */
#ifndef WHIM_BALANCE_SCALES_H
#define WHIM_BALANCE_SCALES_H

#include <whimbrel/balance.h>

typedef struct {
    int count;
    double *totals; /* one for each worker */
    int *winners;   /* a tournament: node n has children 2n and 2n + 1, and worker w is node count + w */
} Scales;

/* With `workers` NULL, every total is 0. */
Scales scales_open(const WhimLoads *loads, const int *workers);
void scales_close(Scales *scales);
/* The amount may be negative. */
void scales_add(Scales *scales, int worker, double amount);
/* Of equals, the one with the lowest number. */
int scales_lightest(const Scales *scales);

double loads_total(const WhimLoads *loads);
/* The largest total over the mean; 1 if there is no load. */
double loads_imbalance(const WhimLoads *loads, const int *workers);

#endif
