/* Replying to many callbacks at once. */
#ifndef WHIMBREL_GPU_ANSWERS_H
#define WHIMBREL_GPU_ANSWERS_H

#include <whimbrel/callback.h>

/* Gives callback i the `size` bytes at results + i * size. `results` is NULL if there are no bytes. */
void answers_send(const WhimCallback *callbacks, size_t count, const char *results, size_t size);

#endif
