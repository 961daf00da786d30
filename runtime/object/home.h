/* The home's side of the protocol in migration.h. */
#ifndef WHIM_OBJECT_HOME_H
#define WHIM_OBJECT_HOME_H

#include "object/shard.h"

/* Creates the elements of the shard's range, and their routes. */
void home_open(Worker *worker, Shard *shard);

/* These take over the message. */
void home_forward(Worker *worker, Shard *shard, Message *message);
void home_handle_request(Worker *worker, Shard *shard, Message *message);
void home_handle_settled(Worker *worker, Shard *shard, Message *message);

#endif
