/* Brings a message about a collection to each worker that holds members of it. Both take over the message. */
#ifndef WHIM_COLLECTIVE_BROADCAST_H
#define WHIM_COLLECTIVE_BROADCAST_H

#include "core/worker.h"

void broadcast_start(Worker *worker, Message *message);
void broadcast_pass_on(Worker *worker, Message *message);

#endif
