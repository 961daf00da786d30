/* Elements that move. Each has a fixed home, the worker that placement.h names, and a host, where it is now.
 *
 * A message runs wherever it finds its element. Otherwise it goes to the home, which forwards it to the host.
 * The home also directs the moves, one at a time:
 *
 *     REQUEST  anyone to home    the home stops forwarding, and holds what comes for the element
 *     LEAVE    home to host      says how many most urgent messages were forwarded; the element runs them
 *     ARRIVE   host to new host  carries the element
 *     SETTLED  new host to home  the home forwards again
 *
 * A move waits only for the most urgent messages, because nothing can starve those. Any other that finds its
 * element gone has had its turn, so it goes back to the home as most urgent, and cannot miss again. None
 * makes more than five hops. Broadcasts and reductions deal only with homes, and never notice a move.
 *
 * A PLAN, sent to all workers, says where the elements probably are, so that senders can skip the home. */
#ifndef WHIM_OBJECT_MIGRATION_H
#define WHIM_OBJECT_MIGRATION_H

#include "object/shard.h"

constexpr int32_t MOST_URGENT = INT32_MIN;

/* The `number` in the envelope of a MESSAGE_MIGRATION, which also serves other news between an element, its
 * home and its sections. */
typedef enum {
    STEP_REQUEST,
    STEP_LEAVE,
    STEP_ARRIVE,
    STEP_SETTLED,
    STEP_PLAN,
    STEP_INSERT,
    STEP_DELETE,
    STEP_ERASE,
    STEP_CONTRIBUTION,
    STEP_OPEN_SECTION,
    STEP_FREE_SECTION
} MigrationStep;

/* ASKED_LOCALLY is a change of worker that was asked for where the element was. */
typedef enum { MOVE_ASKED, MOVE_ASKED_LOCALLY, MOVE_AT_SYNC, MOVE_BY_CHAOS } MoveCause;

/* The arguments of the first four steps. Each fills in more and passes them on. */
typedef struct {
    Place to;
    MoveCause cause;
    WhimCallback done;
    uint64_t forwarded;               /* from LEAVE on */
    void *resident;                   /* in an ARRIVE within a process, which has no packed data */
    uint64_t contributions, sequence; /* in an ARRIVE from another process */
    double load;                      /* the same */
} Move;

/* Urgent, because other messages wait for what a step brings about. */
static inline Envelope step_envelope(MigrationStep step, WhimChare about, size_t args_size, size_t data_size)
{
    return (Envelope){.kind = MESSAGE_MIGRATION,
                      .priority = MOST_URGENT,
                      .collection = about.collection.id,
                      .index = about.index,
                      .number = step,
                      .args_size = (uint32_t)args_size,
                      .data_size = data_size};
}

/* Takes over `packed`, a buffer or NULL. `move` may be NULL for a step without arguments. */
void migration_send_step(Worker *worker, Place to, MigrationStep step, WhimChare chare, const Move *move,
                         void *packed, size_t packed_size);
void migration_request(Worker *worker, WhimChare chare, const Move *move);

/* Ends the job, naming `call`, unless the collection's members can move. */
void migration_require_movable(WhimCollection collection, const char *call);

/* `hosts` holds a job-wide worker number for each element. */
void migration_publish_plan(Worker *worker, WhimCollection array, const int *hosts);
/* Where to send a message. A wrong guess costs only time. */
Place migration_best_guess(const Worker *worker, WhimChare chare, Place home);

/* These take over the message. The first is for a MESSAGE_INVOKE, the second for a forwarded call that has
 * missed its element. */
void migration_deliver(Worker *worker, Shard *shard, Message *message);
void migration_send_back(Worker *worker, Shard *shard, Message *message);
void migration_handle_forwarded(Worker *worker, Message *message);
void migration_handle_step(Worker *worker, Message *message);

#endif
