/* The public timers: replies that are put off. Each stays with the worker that set it. */
#ifndef WHIM_CORE_DELAY_H
#define WHIM_CORE_DELAY_H

#include "core/worker.h"

void delay_handle_cancel(Worker *worker, Message *message);
/* No timer is pending by then, because each holds off the end of the job. */
void delays_close(Worker *worker);

#endif
