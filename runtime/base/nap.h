/* The sleep of a thread that keeps watch, which another thread can end for good. */
#ifndef WHIM_BASE_NAP_H
#define WHIM_BASE_NAP_H

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_over;
} Nap;

#define NAP_INITIALIZER {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER}

/* Returns at once, with false, after nap_end. */
bool nap_take(Nap *nap, double seconds);
void nap_end(Nap *nap);

#endif
