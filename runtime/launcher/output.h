/* Merges many streams into one, a whole line at a time. A slow reader holds back the writers, never the
 * event loop. */
#ifndef WHIM_LAUNCHER_OUTPUT_H
#define WHIM_LAUNCHER_OUTPUT_H

#include <event2/event.h>

typedef struct Output Output;

/* Writes to `fd`. The event loop calls `changed` when a source ends, the queue empties or a write fails. */
Output *output_create(struct event_base *loop, int fd, void (*changed)(void *context), void *context);
void output_destroy(Output *output);

/* Takes over a non-blocking descriptor. */
void output_add_source(Output *output, int fd);
/* Queues what the sources hold now and closes them. */
void output_close_sources(Output *output);
/* Queues text of whimrun's own, which ends in a newline. */
void output_add_line(Output *output, const char *line);

bool output_has_sources(const Output *output);
bool output_is_flushed(const Output *output);
/* The errno of a failed write, or 0. After one, all text is dropped. */
int output_error(const Output *output);

#endif
