/* Evening out the load of an array whose type has a .pack function. */
#ifndef WHIMBREL_BALANCE_H
#define WHIMBREL_BALANCE_H

#include <whimbrel/callback.h>

/* Strategies number the job's workers rank by rank: rank * whim_worker_count() + worker. */
typedef struct WhimLoads {
    int64_t count;       /* of the elements; at least 1 */
    const double *loads; /* one for each element, finite and not negative */
    int worker_count;    /* of the whole job */
} WhimLoads;

/* workers[i] says where element i is. A strategy changes it to where the element should go. */
typedef void WhimStrategy(const WhimLoads *loads, int *workers);

/* Heaviest first, each to the least loaded worker. Evens out well, and moves nearly everything. */
WHIM_API WhimStrategy whim_greedy;
/* Moves elements only off workers that are more than 2% above the mean. */
WHIM_API WhimStrategy whim_refine;
/* Gives each worker a run of consecutive elements, in order, so that neighbours stay together. */
WHIM_API WhimStrategy whim_in_order;

/* An imbalance is the busiest worker's load over the mean: 1 is perfect. */
typedef struct WhimBalanceReport {
    int64_t moved;
    double imbalance_before, imbalance_after; /* both from the loads that the strategy saw */
} WhimBalanceReport;

/* A sync point for the array, from the driver or one method. Takes each element's load and resets it, runs
 * the strategy in the caller's process, and moves the elements. It does not wait: `done` gets a
 * WhimBalanceReport once all have arrived. Ends the job if the array cannot move. */
WHIM_API void whim_balance(WhimCollection array, WhimStrategy *strategy, WhimCallback done);

/* Adds to a movable element's load, from its method. The load is otherwise the seconds that its methods
 * take; if the type has .declares_load, it is only what this call adds, in any unit. */
WHIM_API void whim_add_load(const void *self, double amount);

#endif
