#ifndef WHIM_OBJECT_SEND_H
#define WHIM_OBJECT_SEND_H

#include "core/worker.h"

/* Checks a call's options, and builds its message. Fills in the envelope's data size and priority. */
Message *call_to_message(Worker *worker, Envelope *envelope, const WhimCall *call);

#endif
