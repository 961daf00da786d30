/* The engine's state, and what its source files share. A command is a chain of steps: each queues work on
 * the back end and names the step that follows once that work, or the other ranks' messages, are in. */
#ifndef GRAVITY_ENGINE_STATE_H
#define GRAVITY_ENGINE_STATE_H

#include "engine/engine.h"
#include "kernel/backend.h"
#include "math/power.h"

typedef void (*Step)(Engine *self);

/* A buffer from whim_buffer_alloc or, with a stream, a block of the device's pool. */
typedef struct {
    void *data;
    size_t size;
    WhimStream *stream;
    uint32_t label; /* a count that travels with it, which the host can read wherever the data is */
} Parcel;

typedef struct {
    Parcel *items;
    size_t count;
} Parcels;

typedef enum {
    MAIL_PARTICLES,
    MAIL_OUTLINES,
    MAIL_TREES,
    MAIL_BOXES,
    MAIL_BORDERS,
    MAIL_PROBES,
    MAIL_ANSWERS,
    MAIL_KINDS
} Mail;

/* One parcel from each peer, by rank. The next round's cannot come early, because every command ends
 * in a reduction over all engines. */
typedef struct {
    Parcels parcels;
    int arrived;
    Step when_full;
} Mailbox;

/* Back-end memory that only grows. */
typedef enum {
    STORE_STATUS,
    STORE_PARTICLES,
    STORE_SPARE_PARTICLES,
    STORE_KEYS,
    STORE_SPARE_KEYS,
    STORE_ORDER,
    STORE_SPARE_ORDER,
    STORE_FORKS,
    STORE_CELLS,
    STORE_NODES,
    STORE_MOMENTS,
    STORE_REMAINDERS,
    STORE_RANGES,
    STORE_LOCATED,
    STORE_SAMPLES,
    STORE_ACCOUNTS,
    STORE_ACCOUNTS_BEFORE_PASS,
    STORE_ENCOUNTER_RATES,
    STORE_OUTLINE,
    STORE_BOXES,
    STORE_REACHES,
    STORE_DISTANCES,
    STORE_SUMS,
    STORE_CHOSEN,
    STORE_PROBES,
    STORE_ANSWERS,
    STORE_NOTES,
    STORE_GAS,
    STORE_SPARE_GAS,
    STORE_SITES,
    STORE_FLUIDS,
    STORE_UNSETTLED,
    STORE_OPENINGS,
    STORE_COUPLINGS,
    STORE_ROWS,
    STORE_SERIES,
    STORE_FOREST, /* a pruned tree on its way out, then the sources other than the process's tree */
    STORE_FOREST_BODIES,
    STORE_WORKSPACE,
    STORE_STRETCHES,
    STORE_FORESEEN_STATUS,
    STORE_COUNT
} StoreName;

/* The search under way (engine/search.h). */
typedef struct {
    Step when_boxed, when_outlined, when_reached;
    Mail outline_mail;
    bool is_every_substep;
    bool keeps_outlines; /* for the next errand */
    uint32_t listed_count;
    const struct Errand *errand;
    uint32_t batch_first, batch_size;
    bool has_more_rounds;              /* in this process or another */
    Parcels outlines, probes, answers; /* by rank */
    Parcel notes;
    struct Grouping *grouping; /* engine/halos.c */
} Inquiry;

/* engine/remote.c */
typedef struct {
    bool *is_far; /* [ranks] */
    int peers_passed;
    int peers[MOST_PRUNINGS]; /* whose trees are being made; this rank stands for the far ones */
    size_t peer_count;
    Parcels downloads; /* their trees, once only those bound for the host's memory are left */
} Sharing;

/* engine/gas.c */
typedef struct {
    bool is_done; /* since the last drift, so that a repeated evaluation has only gravity to do */
    uint32_t target_count;
    Room room; /* as gravity will need it */
    Step next;
} GasWork;

/* engine/foresight.h */
typedef struct {
    bool holds; /* until the next kernel */
    Status *status;
    Scene owed; /* as the drift would have seen it */
} Foresight;

struct Engine {
    Backend *backend;
    Scene scene;
    PowerForm power_form;
    double tolerance; /* the run's; that of the scene is 0 for rough forces */
    Store stores[STORE_COUNT];
    bool is_sorted, has_forks; /* forks outlive a drift, but no reordering */
    bool follows_curve;        /* the particles were sorted in this cube, and have only drifted since */
    uint32_t needless_bits;    /* low bits of the keys that the last tree did not use */
    uint32_t cell_count;       /* once the tree is confirmed */
    uint64_t strain_borne;     /* by the evaluations since the forks were found */

    size_t planned_count;
    bool spills;         /* the particles live in the host's memory */
    bool has_spare_keys; /* from the drift, in this cube */
    Cube keyed_cube;
    bool requests_all; /* of the particles' forces */
    Foresight foresight;

    Step next;
    WhimCallback done;
    Report report;
    Parcels spent; /* read by queued copies; freed when the back end next catches up */

    int peer_count; /* the other engines that it works with */
    bool *is_peer;  /* [ranks] */
    Mailbox mailboxes[MAIL_KINDS];
    size_t *mail_rooms; /* [ranks]: the largest device block that each takes, as its last mail said */
    Parcels joining;    /* from the pieces */
    Parcel outgoing;    /* being filled by queued copies */
    Parcels extracts;   /* likewise: the particles of some key ranges */
    IndexRange *located;
    int kept_range; /* located, but not extracted; -1 for none */
    Step when_extracted;
    Parcel shares; /* each rank's KeyRange, as of the last exchange */
    /* Particles that were sent away but are still in the arrays, and how many of them have keys below those
     * of the rest. The next sort drops them. */
    uint32_t departed, departed_below;
    Sharing sharing;

    size_t piece_count; /* in this process */
    bool is_publishing; /* the first of a round of requests for particles is in */
    WhimBatcher *force_requests, *particle_requests;
    WhimBatch *batch;
    Inquiry inquiry;
    GasWork gas_work;
};

static inline bool has_peers(const Engine *self)
{
    return self->peer_count > 0;
}

/* flow.c */
void engine_run(Engine *self, Kernel kernel, uint32_t count);
/* Once the back end has caught up, and its status is in backend->status. */
void engine_then(Engine *self, Step next);
/* The same, with a copy of some back-end memory in `outgoing`. */
void engine_download_then(Engine *self, const void *from, size_t size, Step next);
/* Goes straight on if there is nothing to wait for. */
void engine_then_if(Engine *self, bool must_wait, Step next);
/* Ends the command with its Report. */
void engine_report(Engine *self);

/* mail.c */
/* For the back end to fill. That rank must have sent mail since the last exchange. */
Parcel engine_parcel_for(Engine *self, int rank, size_t size);
/* Hands the parcel over, or drops it if that rank is no peer. One in the host's memory must be full by now.
 */
void engine_mail(Engine *self, int rank, Mail kind, Parcel parcel);
void engine_mail_copy(Engine *self, int rank, Mail kind, Parcel parcel);
void engine_await_mail(Engine *self, Mail kind, Step next);
Parcels engine_take_mail(Engine *self, Mail kind);

/* memory.c */
/* Growing loses the contents. */
void *engine_store(Engine *self, StoreName name, size_t size);
/* The spare particles' memory is free from one sort or transit to the next. In a run that spills, the room is
 * instead that of `order` and `spare_keys`, which only gas needs from the forks to the next drift. */
void engine_empty_room(Engine *self);
/* Takes from the room if that is large enough, and otherwise grows the store. */
void *engine_borrow(Engine *self, StoreName name, size_t size);
void engine_swap_stores(Engine *self, StoreName first, StoreName second);
void engine_copy(Engine *self, void *to, const void *from, size_t size);
/* Queues the copy of a parcel to back-end memory, and takes the parcel. */
void engine_upload(Engine *self, void *to, Parcel parcel);
void engine_clear_status(Engine *self, size_t offset, size_t size);
#define CLEAR_STATUS_FROM(self, first, last)           \
    engine_clear_status(self, offsetof(Status, first), \
                        offsetof(Status, last) + sizeof((Status *)0)->last - offsetof(Status, first))
#define CLEAR_STATUS(self, field) CLEAR_STATUS_FROM(self, field, field)
void engine_set_ranges(Engine *self, const KeyRange *ranges, size_t count);
Parcel parcel_alloc(size_t size);
Parcel parcel_copy(const void *data, size_t size);
void parcel_free(Parcel parcel);
void parcels_add(Parcels *parcels, Parcel parcel);
/* Leaves an empty one in its place. */
Parcel parcels_take(Parcels *parcels, size_t index);
void parcels_free(Parcels *parcels);

/* placement.c */
/* Before the particle arrays grow to this count. May start to spill, which keeps only the particles. */
void engine_plan_memory(Engine *self, size_t count);
void engine_renew_store(Engine *self, StoreName name, size_t size);
/* In a run that spills: the size of the store that `order` and `spare_keys` share. */
size_t engine_spilled_room(const Engine *self, size_t count);
/* What the stores leave of the device, for work that is queued before any of them next grows. */
Room engine_workspace(Engine *self);

/* stretches.c, for runs that spill */
/* Returns false for a kernel that must address the whole arrays instead. */
bool engine_run_in_stretches(Engine *self, Kernel kernel);
void engine_summarise_in_stretches(Engine *self);
/* A pass of gravity, followed in each stretch by the assessment unless that is KERNEL_COUNT. */
void engine_pull_in_stretches(Engine *self, Kernel assessment);

/* particles.c */
/* Also empties the room. */
void engine_point_at_stores(Engine *self);
/* Keeps a range of the particles, and adds and takes the parcels of Particles. */
void engine_absorb(Engine *self, IndexRange kept, Parcels *parcels);
/* With needless bits the order may be incomplete, which raises FLAG_LONG_TIES. */
void engine_sort(Engine *self, uint32_t needless_bits);
/* For a run that spills. Leaves the particles to be moved on their way to the moments, which saves a tour. */
void engine_sort_keys(Engine *self, uint32_t needless_bits);
/* Sorts `order` by the keys that the kernel gives it, and moves no particle. */
void engine_sort_by(Engine *self, Kernel keys, uint32_t needless_bits);
/* Lists the marked places in `order`, and counts them in a field of the status. */
void engine_select(Engine *self, uint32_t *count);
void engine_give_owed_kick(Engine *self);
/* From the scene's sources, if the rungs need them. */
void engine_find_encounter_rates(Engine *self);

/* tree.c */
void engine_prepare_tree(Engine *self, bool anew);
/* Once the status is back. If the tree was unfit, prepares another and returns false. */
bool engine_confirm_tree(Engine *self);

/* domain.c */
void engine_clear_accounts(Engine *self);
void engine_serve_particles(void *owner, WhimBatch *batch);

/* evaluate.c */
void engine_serve_forces(void *owner, WhimBatch *batch);
/* Once the other processes have been sent what they need. */
void engine_compute_forces(Engine *self);

/* remote.c */
/* Sends each rank the pruned tree that it needs, then goes on to the forces. */
void engine_share_tree(Engine *self);

/* lattice.c */
/* Leaves this process's moments in the first row. Like the next two, does nothing with open boundaries. */
void engine_sum_lattice(Engine *self);
size_t engine_lattice_size(const Engine *self);
/* Queues the copy of another process's moments. */
void engine_add_to_lattice(Engine *self, const double *moments);
void engine_couple_lattice(Engine *self);

#endif
