/* Chares that are made one at a time, with no place named, and spread over the job by work stealing. */
#ifndef WHIMBREL_SPAWN_H
#define WHIMBREL_SPAWN_H

#include <whimbrel/callback.h>

/* Makes a zeroed chare of the method's type and calls the method on it, later, on any worker of the job. The
 * driver or any method may spawn. Arguments and options are those of whim_send:
 *
 *     whim_spawn(search_begin, &(Board){...}, .priority = bound);
 *
 * From that method on the chare stays where it is, and whim_self gives a handle for sends and callbacks. */
#define whim_spawn(method, ...) whim_spawn_call(&whim_method_##method, WHIM_CALL(method, __VA_ARGS__))

/* From a spawned chare's own method: destroys the chare when the method returns. A message that reaches it
 * afterwards ends the job. */
WHIM_HOT_API void whim_end(const void *self);

WHIM_HOT_API void whim_spawn_call(const WhimMethod *method, const WhimCall *call);

#endif
