/* Over shared memory the sender copies a large message piece by piece as the receiver makes room. A caller's
 * data is therefore only lent to UCX, which saves a whole copy if the receiver takes it at once. If it does
 * not, the data is copied after all, and UCX carries on from the copy. */
#ifndef WHIM_NET_LOAN_H
#define WHIM_NET_LOAN_H

#include "net/peer.h"

/* A batch needs no answer, so its last message may lend too. */
enum { SMALLEST_BATCHED_LOAN = 2 << 10 };

typedef struct Loan {
    const void *data;
    size_t start; /* where it belongs in the packet's data */
    size_t taken; /* by UCX so far */
    bool over;    /* the send is complete, and its packet gone */
} Loan;

/* Sends one Packet's data: its loan's while it has one, and then its own. */
ucp_datatype_t loan_datatype_create(void);
/* Follows the packet's submission. On return, nothing refers to the loan or its data. */
void loan_end(Port *port, Loan *loan, Packet *packet);

#endif
