#include "domain/balance.h"

#include "domain/decomposition.h"
#include "domain/piece.h"
#include "domain/result.h"
#include "io/memory.h"

void count_pieces_at_home(WhimCollection pieces, Share *shares)
{
    for (int rank = 0; rank < whim_rank_count(); rank++)
        shares[rank].piece_count = 0;
    for (int64_t piece = 0; piece < pieces.size; piece++)
        shares[whim_rank_of(whim_at(pieces, piece))].piece_count++;
}

/* Where the strategy, which takes no context, leaves its counts while the driver waits. */
static Share *planned_shares;

/* Plans by process, whatever the threads: an engine spreads its pieces' work over all its workers. */
static void by_process_in_order(const WhimLoads *loads, int *workers)
{
    int rank_count = whim_rank_count();
    int threads = whim_worker_count();
    int *ranks = allocate((size_t)loads->count, sizeof *ranks);
    whim_in_order(&(WhimLoads){loads->count, loads->loads, rank_count}, ranks);
    leave_no_rank_empty(ranks, (size_t)loads->count, rank_count);
    for (int rank = 0; rank < rank_count; rank++)
        planned_shares[rank].piece_count = 0;
    for (int64_t piece = 0; piece < loads->count; piece++) {
        planned_shares[ranks[piece]].piece_count++;
        if (workers[piece] / threads != ranks[piece])
            workers[piece] = ranks[piece] * threads + (int)(piece % threads);
    }
    free(ranks);
}

uint64_t balance_pieces(WhimCollection pieces, const double *loads, Share *shares)
{
    if (pieces.size <= whim_rank_count())
        return 0;
    WhimFuture *declared = whim_future();
    whim_broadcast(pieces, piece_declare_load, &(PieceDeclareLoad){whim_fulfil(declared)}, .data = loads,
                   .size = (size_t)pieces.size * sizeof *loads);
    take_result(declared, nullptr, 0);

    WhimBalanceReport report;
    WhimFuture *balanced = whim_future();
    planned_shares = shares;
    whim_balance(pieces, by_process_in_order, whim_fulfil(balanced));
    take_result(balanced, &report, sizeof report);
    planned_shares = nullptr;
    return (uint64_t)report.moved;
}
