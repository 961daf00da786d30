/* A balancing surveys the elements, runs the strategy and asks for the moves. All are ordinary messages, so
 * it is safe whatever else is in flight, other balancings included. */
#include "balance/scales.h"
#include "object/resident.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Only an address in the caller's process. Each balancing has its own state, which its messages point to. */
typedef WhimNothing WhimBalancer;
WHIM_CHARE(WhimBalancer);

typedef struct {
    WhimCollection array;
    WhimStrategy *strategy;
    WhimCallback done;
} Order;

typedef struct {
    Order order;
    double *loads;   /* one for each element */
    int *workers;    /* the same */
    int64_t awaited; /* answers to the survey, and later arrivals */
    WhimBalanceReport report;
} Balancing;

static void finish(Balancing *balancing)
{
    whim_reply(balancing->order.done, &balancing->report, sizeof balancing->report);
    free(balancing->loads);
    free(balancing->workers);
    free(balancing);
}

WHIM_METHOD(WhimBalancer, whim_balancer_arrived, WhimReply)
{
    Balancing *balancing = (Balancing *)(intptr_t)args->tag;
    if (--balancing->awaited == 0)
        finish(balancing);
}

/* The caller frees the plan. */
static int *make_plan(Balancing *balancing)
{
    WhimLoads loads = {balancing->order.array.size, balancing->loads, job_worker_count()};
    if (!isfinite(loads_total(&loads)))
        whim_abort("the loads of an array add up to more than a double can hold");
    size_t size = (size_t)loads.count * sizeof(int);
    int *plan = memcpy(memory_alloc(size), balancing->workers, size);
    balancing->order.strategy(&loads, plan);
    for (int64_t index = 0; index < loads.count; index++)
        if (plan[index] < 0 || plan[index] >= loads.worker_count)
            whim_abort("a strategy put element %" PRId64 " on worker %d of %d", index, plan[index],
                       loads.worker_count);
    balancing->report.imbalance_before = loads_imbalance(&loads, balancing->workers);
    balancing->report.imbalance_after = loads_imbalance(&loads, plan);
    return plan;
}

static void carry_out(Balancing *balancing, const int *plan, WhimChare balancer)
{
    WhimCollection array = balancing->order.array;
    Move move = {.cause = MOVE_AT_SYNC,
                 .done = whim_callback(balancer, whim_balancer_arrived, (intptr_t)balancing)};
    for (int64_t index = 0; index < array.size; index++) {
        if (plan[index] == balancing->workers[index])
            continue;
        move.to = place_numbered(plan[index]);
        migration_request(this_worker, whim_at(array, index), &move);
        balancing->awaited++;
    }
    migration_publish_map(this_worker, array, plan);
    balancing->report.moved = balancing->awaited;
    if (balancing->awaited == 0)
        finish(balancing);
}

typedef struct {
    Balancing *balancing;
    int64_t index;
    double load;
    int worker;
} Answer;

WHIM_METHOD(WhimBalancer, whim_balancer_answer, Answer)
{
    Balancing *balancing = args->balancing;
    balancing->loads[args->index] = args->load;
    balancing->workers[args->index] = args->worker;
    if (--balancing->awaited > 0)
        return;
    int *plan = make_plan(balancing);
    carry_out(balancing, plan, whim_self(self));
    free(plan);
}

/* NULL unless `self` is a movable element on this worker. */
static Resident *resident_of(const Worker *worker, const void *self)
{
    WhimChare chare = whim_self(self);
    const Shard *shard = shard_find(worker, chare.collection.id);
    return shard ? resident_find(shard, chare.index) : NULL;
}

typedef struct {
    WhimChare balancer;
    Balancing *balancing;
} Survey;

WHIM_METHOD(WhimAnyChare, whim_balancer_survey, Survey)
{
    Resident *resident = resident_of(this_worker, self);
    Answer answer = {args->balancing, whim_index(self), resident->load,
                     place_number(worker_place(this_worker))};
    resident->load = 0;
    whim_send(args->balancer, whim_balancer_answer, &answer);
}

WHIM_METHOD(WhimBalancer, whim_balancer_begin, Order)
{
    size_t count = (size_t)args->array.size;
    Balancing *balancing = memory_alloc(sizeof *balancing);
    *balancing = (Balancing){.order = *args,
                             .loads = memory_zeroed(count, sizeof(double)),
                             .workers = memory_zeroed(count, sizeof(int)),
                             .awaited = args->array.size,
                             .report = {.imbalance_before = 1, .imbalance_after = 1}};
    if (count == 0)
        finish(balancing);
    else
        whim_broadcast(args->array, whim_balancer_survey, &(Survey){whim_self(self), balancing});
}

void whim_balance(WhimCollection array, WhimStrategy *strategy, WhimCallback done)
{
    Worker *worker = worker_sending("whim_balance");
    migration_require_movable(array, "whim_balance");
    if (!strategy)
        whim_abort("whim_balance needs a strategy");
    Shard *shard = shard_for(worker, array.id);
    if (!shard->balancer.collection.id)
        shard->balancer = whim_chare(WhimBalancer, layout.rank);
    whim_send(shard->balancer, whim_balancer_begin, &(Order){array, strategy, done});
}

void whim_add_load(const void *self, double amount)
{
    Resident *resident = resident_of(worker_sending("whim_add_load"), self);
    if (!resident)
        whim_abort("whim_add_load needs the `self` pointer of a running element that can move");
    if (!isfinite(amount) || amount < 0)
        whim_abort("cannot add a load of %g", amount);
    resident->load += amount;
}
