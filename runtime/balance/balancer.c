/* A balancing surveys the elements, runs the strategy and asks for the moves. All are ordinary messages, so
 * it is safe whatever else is in flight, other balancings included. */
#include "balance/balancer.h"

#include "balance/scales.h"
#include "object/resident.h"
#include "object/steward.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/queue.h>

/* Bounds the memory of the requests. */
enum { MOST_MOVES_UNDER_WAY = 1024 };

/* Kept by the caller's worker. Its messages point to it. */
typedef struct Balancing {
    WhimCollection array;
    WhimStrategy *strategy;
    WhimCallback done;
    WhimBalanceReport report;
    /* One of each for every element that is to move. */
    int64_t *indices;
    int *destinations;
    int64_t asked, arrived;
    LIST_ENTRY(Balancing) link;
} Balancing;

static thread_local LIST_HEAD(, Balancing) balancings;

typedef struct {
    int64_t index;
    double load;
    int64_t worker;
} Answer;

WHIM_DECLARE_METHOD(WhimSteward, whim_balancer_arrived, WhimReply);

static void carry_on(Balancing *balancing)
{
    Move move = {.cause = MOVE_AT_SYNC,
                 .done = whim_callback(whim_here(stewards()), whim_balancer_arrived, (intptr_t)balancing)};
    while (balancing->asked < balancing->report.moved &&
           balancing->asked - balancing->arrived < MOST_MOVES_UNDER_WAY) {
        move.to = place_numbered(balancing->destinations[balancing->asked]);
        migration_request(this_worker, whim_at(balancing->array, balancing->indices[balancing->asked++]),
                          &move);
    }
    if (balancing->arrived < balancing->report.moved)
        return;
    whim_reply(balancing->done, &balancing->report, sizeof balancing->report);
    LIST_REMOVE(balancing, link);
    free(balancing->indices);
    free(balancing->destinations);
    free(balancing);
}

WHIM_METHOD(WhimSteward, whim_balancer_arrived, WhimReply)
{
    Balancing *balancing = (Balancing *)(intptr_t)args->tag;
    balancing->arrived++;
    carry_on(balancing);
}

/* Returns a worker for each answer. The caller frees that. */
static int *make_plan(Balancing *balancing, const Answer *answers, size_t count)
{
    double *amounts = memory_zeroed(count, sizeof *amounts);
    int *plan = memory_zeroed(count, sizeof *plan);
    for (size_t i = 0; i < count; i++) {
        amounts[i] = answers[i].load;
        plan[i] = (int)answers[i].worker;
    }
    WhimLoads loads = {(int64_t)count, amounts, job_worker_count()};
    if (!isfinite(loads_total(&loads)))
        whim_abort("the loads of an array add up to more than a double can hold");
    balancing->report.imbalance_before = loads_imbalance(&loads, plan);
    balancing->strategy(&loads, plan);
    for (size_t i = 0; i < count; i++)
        if (plan[i] < 0 || plan[i] >= loads.worker_count)
            whim_abort("a strategy put element %" PRId64 " on worker %d of %d", answers[i].index, plan[i],
                       loads.worker_count);
    balancing->report.imbalance_after = loads_imbalance(&loads, plan);
    free(amounts);
    return plan;
}

WHIM_METHOD(WhimSteward, whim_balancer_plan, WhimReply)
{
    Balancing *balancing = (Balancing *)(intptr_t)args->tag;
    const Answer *answers = whim_data(args);
    size_t count = whim_data_size(args) / sizeof *answers;
    int *plan = make_plan(balancing, answers, count);
    if (!placement_is_sparse(balancing->array.id))
        migration_publish_plan(this_worker, balancing->array, plan);
    balancing->destinations = plan;
    balancing->indices = memory_zeroed(count, sizeof *balancing->indices);
    for (size_t i = 0; i < count; i++) {
        if (plan[i] == answers[i].worker)
            continue;
        balancing->indices[balancing->report.moved] = answers[i].index;
        balancing->destinations[balancing->report.moved++] = plan[i];
    }
    carry_on(balancing);
}

WHIM_METHOD(WhimAnyChare, whim_balancer_survey, Inquiry)
{
    Answer answer = {whim_index(self), resident_of(self)->load, place_number(worker_place(this_worker))};
    resident_of(self)->load = 0;
    inquiry_answer(self, args, &answer, sizeof answer);
}

static bool has_members(const Worker *worker, WhimCollection array)
{
    if (!placement_is_sparse(array.id))
        return array.size > 0;
    const Shard *shard = shard_find(worker, array.id);
    return shard && shard->census.total > 0;
}

void whim_balance(WhimCollection array, WhimStrategy *strategy, WhimCallback done)
{
    Worker *worker = worker_sending("whim_balance");
    migration_require_movable(array, "whim_balance");
    if (!strategy)
        whim_abort("whim_balance needs a strategy");
    Balancing *balancing = memory_alloc(sizeof *balancing);
    *balancing = (Balancing){.array = array,
                             .strategy = strategy,
                             .done = done,
                             .report = {.imbalance_before = 1, .imbalance_after = 1}};
    LIST_INSERT_HEAD(&balancings, balancing, link);
    if (!has_members(worker, array)) {
        carry_on(balancing);
        return;
    }
    Inquiry survey =
        inquiry_open(whim_callback(whim_here(stewards()), whim_balancer_plan, (intptr_t)balancing));
    whim_broadcast(array, whim_balancer_survey, &survey);
}

void balancings_note_waits(const Worker *, StallNotes *notes)
{
    for (const Balancing *balancing = LIST_FIRST(&balancings); balancing;
         balancing = LIST_NEXT(balancing, link)) {
        if (balancing->indices)
            stall_note(
                notes,
                "a balancing of an array of %" PRId64 " waits for %" PRId64 " of its %" PRId64 " moves",
                balancing->array.size, balancing->report.moved - balancing->arrived, balancing->report.moved);
        else
            stall_note(notes, "a balancing of an array of %" PRId64 " waits for the loads",
                       balancing->array.size);
    }
}

void whim_add_load(const void *self, double amount)
{
    const Member *member = member_of(self);
    if (member->worker != worker_sending("whim_add_load") ||
        !placement_is_movable(member->chare.collection.id))
        whim_abort("whim_add_load needs the `self` pointer of a running element that can move");
    if (!isfinite(amount) || amount < 0)
        whim_abort("cannot add a load of %g", amount);
    resident_of(self)->load += amount;
}
