/* The engine's commands that find out about the particles without changing them (doc/solver.md). They
 * follow a decomposition, or the evaluation that ends a big step. A period is 0 along an open axis; along any
 * other, the particles must lie within about one period. */
#ifndef GRAVITY_ENGINE_ANALYSIS_H
#define GRAVITY_ENGINE_ANALYSIS_H

#include "engine/engine.h"

/* Notes each particle's density and smoothing length. `done` gets a Report, whose tally is `non_finite` if a
 * value is beyond the range of a float. */
typedef struct {
    double period[3];
    uint32_t neighbours; /* 2 to MOST_NEIGHBOURS; without a period, at most the number of particles */
    double length_unit, density_unit;
    WhimCallback done;
} EngineDensities;
WHIM_DECLARE_METHOD(Engine, engine_densities, EngineDensities);

/* Finds friends of friends, on the CPU back end only. The first callback gets the Fragments (halos/halo.h) of
 * all groups that may have enough members, by name, and the second the Links between them. */
typedef struct {
    double period[3]; /* the box is centred on the origin */
    double linking_length;
    uint64_t least_members;
    WhimCallback fragments, links;
} EngineLink;
WHIM_DECLARE_METHOD(Engine, engine_link, EngineLink);

/* Must follow engine_link, to each engine by itself. The data is a uint32_t for each of its fragments, which
 * it notes as the halo of their particles; the others get 0. `done` waits for all engines. */
typedef struct {
    WhimCallback done;
} EngineNoteHalos;
WHIM_DECLARE_METHOD(Engine, engine_note_halos, EngineNoteHalos);

/* Must follow a command that takes notes. The data is a WhimCallback for each run of `stride` ids. Each
 * engine replies to it once with the Notes of its particles in that run, unless there are none. */
typedef struct {
    uint64_t stride;
    WhimCallback done;
} EngineSendNotes;
WHIM_DECLARE_METHOD(Engine, engine_send_notes, EngineSendNotes);

#endif
