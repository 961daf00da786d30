/* The engine: the node group that holds a process's particles in back-end memory and does the work that
 * its tree pieces request. All quantities are in solver units (math/particle.h).
 *
 * The driver broadcasts one command at a time and waits for its `done`. A step is
 *     engine_drift, [engine_sample, engine_exchange,] engine_evaluate.
 * The bracketed pair is a domain decomposition: it is needed before the first evaluation and whenever a
 * particle has left the cube. */
#ifndef GRAVITY_ENGINE_ENGINE_H
#define GRAVITY_ENGINE_ENGINE_H

#include "kernel/report.h"
#include "kernel/scene.h"
#include "math/gas.h"

#include <whimbrel.h>

typedef struct Engine Engine;
WHIM_DECLARE_CHARE(Engine);

/* The range of tolerances that the solver's order and precision can honour. */
#define TIGHTEST_TOLERANCE 1e-7
#define LOOSEST_TOLERANCE 1e-2
#define MOST_PARTICLES_PER_PROCESS (UINT64_C(1) << 30)

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } DeviceChoice;

typedef struct {
    double host_memory, device_memory; /* in bytes; the second is 0 on a CPU */
    int delegate;                      /* the rank that would work for this one, or this one */
    bool failed, has_card;
    char text[255]; /* the device and vector width in use, or why there is none */
} EngineGreeting;

/* Picks the back end, and the order and precision for the tightest tolerance to come. `done` gets one
 * EngineGreeting per rank. Of up to `most_sharers` processes on a card, only the first opens it. */
typedef struct {
    DeviceChoice device;
    double tolerance;
    WhimCallback done;
    int most_sharers;
} EngineStart;
WHIM_DECLARE_METHOD(Engine, engine_start, EngineStart);

/* May follow engine_start. The data is each rank's delegate, as an int. An engine that has another is left
 * without particles and mail, but still answers every command. */
typedef struct {
    WhimCallback done;
} EngineDelegate;
WHIM_DECLARE_METHOD(Engine, engine_delegate, EngineDelegate);

/* Sent by a piece, with Particles as data. They join at the next engine_drift. In a run with gas, here and
 * wherever else they travel, n Particles are followed by their n Gas records. */
typedef struct {
    WhimCallback done;
} EngineAdd;
WHIM_DECLARE_METHOD(Engine, engine_add, EngineAdd);

/* The setting of the particles, from a drift until the next. All zero for open, static space. */
typedef struct {
    double period, background;
    SofteningRule softening;
    GasRule gas;
} Conditions;

/* Gives the opening kick, then drifts every particle. `done` gets a Report with the bounds. */
typedef struct {
    Kick kick;
    double duration;
    double kick_duration; /* of the same time, for a kick; only gas needs it */
    Conditions conditions;
    /* The next evaluation is of all particles. Otherwise they may stay PERIODIC_SLACK outside the box. */
    bool ends_big_step;
    WhimCallback done;
} EngineDrift;
WHIM_DECLARE_METHOD(Engine, engine_drift, EngineDrift);

/* Adopts the cube. `done` gets the WorkSamples of all ranks; maybe none. The count of work then starts
 * afresh. */
typedef struct {
    Cube cube;
    WhimCallback done;
} EngineSample;
WHIM_DECLARE_METHOD(Engine, engine_sample, EngineSample);

/* For checkpoints of several processes: the count of work so far, as ACCOUNTS Accounts for each that works.
 * The first gives them to `done`. The second takes them as data, and `done` gets a Report. */
typedef struct {
    WhimCallback done;
} EngineAccounts;
WHIM_DECLARE_METHOD(Engine, engine_tell_accounts, EngineAccounts);
WHIM_DECLARE_METHOD(Engine, engine_take_accounts, EngineAccounts);

/* What a process owns until the next decomposition. */
typedef struct {
    KeyRange range;
    size_t piece_count;
} Share;

/* Moves each particle to the rank that owns its key. The data is one Share per rank, with ranges that ascend,
 * may be empty, and cover all keys. `done` gets a Report. */
typedef struct {
    WhimCallback done;
} EngineExchange;
WHIM_DECLARE_METHOD(Engine, engine_exchange, EngineExchange);

/* Builds or refits the tree and waits for one engine_request_forces from each piece of its Share. The
 * active particles in the requested ranges get new forces, the closing kick and new rungs; no other changes.
 * `done` gets a Report, whose energies cover those particles. A repeat before the next drift or publication
 * takes the place of the first. */
typedef struct {
    Kick kick;
    RungRule rungs;
    /* Bounds the 99th percentile of the relative force error, judged against the last forces. Before there
     * are any, evaluate once with 0, which gives rough ones. */
    double tolerance;
    bool needs_new_tree; /* so that nothing depends on earlier substeps; a publication needs one too */
    Outlook outlook;
    WhimCallback done;
} EngineEvaluate;
WHIM_DECLARE_METHOD(Engine, engine_evaluate, EngineEvaluate);

/* Between decompositions particles drift out of their process's keys, so the ranges of a process's first
 * and last pieces must reach to 0 and KEY_END. A request may arrive before its command. */
WHIM_DECLARE_METHOD(Engine, engine_request_forces, KeyRange);

/* A publication follows an evaluation. Once each piece of the engine's Share has sent one request, each gets
 * the Particles in its range. */
typedef struct {
    KeyRange range;
    WhimCallback reply;
} ParticleRequest;
WHIM_DECLARE_METHOD(Engine, engine_request_particles, ParticleRequest);

#endif
