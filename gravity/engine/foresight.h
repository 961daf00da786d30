/* Saves a run that spills one of a step's three tours, while each step is like the last. The forces' tour
 * tries the last drift again in its windows, and keeps only the bounds and the keys. If that drift is then
 * asked for, it is left owed: the sort takes those keys, and the particles drift on their way to their new
 * places. */
#ifndef GRAVITY_ENGINE_FORESIGHT_H
#define GRAVITY_ENGINE_FORESIGHT_H

#include "engine/tour.h"

/* Before the forces' tour. `assesses_all`: it gives every particle its whole force, and none is gas. */
void engine_plan_foresight(Engine *self, bool assesses_all);
/* Last in each visit of that tour. Spoils the window's bodies and motions. */
void engine_foresee_stretch(Engine *self, const Scene *scene);
/* Before the scene takes the drift's values. */
void engine_check_foresight(Engine *self, const EngineDrift *drift);
/* Before any kernel. Returns whether that is the foreseen drift, and need not run. */
bool engine_foresight_serves(Engine *self, Kernel kernel);
/* In a visit: gives the stretch any drift that is owed. */
void engine_give_owed_drift(Engine *self, const Tour *tour, Scene *scene);

#endif
