/* A landing is device memory of one worker that other processes of its host have mapped, so that their cards
 * can write to it. It lasts as long as the job: mapping takes too long to do for each message, and the blocks
 * of a pool may go back to CUDA at any time. */
#ifndef WHIMBREL_GPU_LANDING_H
#define WHIMBREL_GPU_LANDING_H

#include <stddef.h>

typedef struct {
    char *memory;
    size_t size;
} Landing;

typedef void LandingAnswer(const Landing *landing, void *context);

/* Calls `answer` on this worker, perhaps at once: with its landing if the worker of that number can write to
 * it, and otherwise with NULL. */
void landing_offer(int writer, LandingAnswer *answer, void *context);

/* Where this worker has mapped the landing of the worker with that number, which has offered it. */
char *landing_of(int owner);

/* Call once every process has shut down: CUDA leaves it undefined to free what another still has mapped. */
void landings_release(void);

#endif
