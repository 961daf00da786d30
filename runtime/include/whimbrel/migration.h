/* Moving the elements of an array whose type has a .pack function. An element moves between two of its
 * methods. Its handle stays valid, and sends, broadcasts and reductions carry on as if it had not moved. */
#ifndef WHIMBREL_MIGRATION_H
#define WHIMBREL_MIGRATION_H

#include <whimbrel/callback.h>

/* Asks an element to move to a worker of a process, from the driver or any method, at any moment. It does
 * not wait: `done` gets an empty result once the element has arrived. Requests for one element are served one
 * at a time, in no promised order. Ends the job if the element cannot move or there is no such worker. */
WHIM_API void whim_migrate(WhimChare element, int rank, int worker, WhimCallback done);

#endif
