/* Which card a rank takes. Each rank of a machine works out the whole deal for itself. */
#ifndef WHIMBREL_GPU_CARDS_H
#define WHIMBREL_GPU_CARDS_H

#include "base/options.h"
#include "gpu/driver.h"
#include "net/pin_plan.h"

typedef struct {
    int ordinal;
    int sharers;    /* the ranks that take this card, this one included */
    int first_rank; /* the lowest of them */
} Card;

/* The same for processes of a machine that see the same cards in the same order. Does not start CUDA. */
uint64_t cards_view(void);

/* Deals `count` cards to the ranks that share this one's view. `machine` is NULL outside a job. */
Card card_choose(const GpuDriver *driver, int count, const Options *options, const Machine *machine);

#endif
