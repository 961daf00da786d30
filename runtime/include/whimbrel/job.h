/* Starting and ending a job, and its layout. */
#ifndef WHIMBREL_JOB_H
#define WHIMBREL_JOB_H

#include <whimbrel/base.h>

/* Call once from main in every process. Runs `driver` on worker 0 of rank 0; when it returns, the job
 * finishes the work still in flight and shuts down. Returns the driver's status on rank 0, else 0. */
WHIM_API int whim_run(int argc, char **argv, int (*driver)(int argc, char **argv));

/* Prints the message with the rank on stderr and ends the whole job with status 1. Any thread. */
WHIM_API void whim_abort(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

WHIM_API int whim_rank(void);
WHIM_API int whim_rank_count(void);
/* The calling worker thread within its process, and how many each process has. */
WHIM_API int whim_worker(void);
WHIM_API int whim_worker_count(void);

/* Seconds on a monotonic clock. */
WHIM_API double whim_seconds(void);

/* Calls body(context, task) once for each task below `count` and returns when all are done. The caller
 * works on them, and this process's idle workers help. A body may ask whim_worker() and may abort, but
 * sends nothing. */
WHIM_API void whim_parallel_for(size_t count, void (*body)(void *context, size_t task), void *context);

#endif
