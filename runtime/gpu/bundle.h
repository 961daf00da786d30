/* A message between threads costs both several times as much as a local one, and a batcher's worker is the
 * one that all wait for. So small requests and answers cross in bundles, which the receiving worker hands
 * out. */
#ifndef WHIMBREL_GPU_BUNDLE_H
#define WHIMBREL_GPU_BUNDLE_H

#include <whimbrel/callback.h>

/* Gives callback i the `size` bytes at results + i * size. `results` is NULL if there are no bytes. */
void bundle_answers(const WhimCallback *callbacks, size_t count, const char *results, size_t size);

#endif
