/* The home's side of the protocol in migration.h. */
#ifndef WHIM_OBJECT_HOME_H
#define WHIM_OBJECT_HOME_H

#include "core/stall_notes.h"
#include "object/resident.h"

/* Creates the elements whose home is this worker, and their routes. */
void home_open(Worker *worker, Shard *shard);
/* Destroys the elements that are here. Accepts any shard. */
void home_close(Shard *shard);

/* Accepts any shard. */
void home_note_moves(const Shard *shard, StallNotes *notes);

/* For an index whose home is this worker. In a sparse array it adds a route if need be. */
Route *home_route_for(Shard *shard, int64_t index);
/* Creates the zeroed element of a route, and lets what has waited for it go on. */
void home_create_element(Worker *worker, Shard *shard, Route *route);

/* These take over the message. */
void home_forward(Worker *worker, Route *route, Message *message);
void home_handle_request(Worker *worker, Shard *shard, Message *message);
void home_handle_settled(Worker *worker, Shard *shard, Message *message);

#endif
