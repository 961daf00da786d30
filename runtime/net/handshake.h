/* Before any message, the ranks check that they run one program with one set of options. */
#ifndef WHIM_NET_HANDSHAKE_H
#define WHIM_NET_HANDSHAKE_H

#include "base/options.h"
#include "net/bootstrap.h"
#include "net/host.h"
#include "net/pin_plan.h"

typedef struct {
    int worker_count;
    bool crowded;
    uint64_t key; /* random, and known only to the job's ranks and their launcher */
    Neighbourhood neighbourhood;
    Machine machine; /* for the caller to free */
} Agreement;

/* Collective. Ends the job if the ranks differ. */
Agreement handshake(Bootstrap *bootstrap, const Options *options, uint64_t table_hash, uint64_t card_view);

#endif
