#include "base/nap.h"

#include "base/clock.h"

#include <time.h>

bool nap_take(Nap *nap, double seconds)
{
    Nanoseconds end = clock_now() + (Nanoseconds)(seconds * SECOND);
    struct timespec alarm = {end / SECOND, end % SECOND};
    pthread_mutex_lock(&nap->lock);
    while (!nap->is_over && pthread_cond_clockwait(&nap->changed, &nap->lock, CLOCK_MONOTONIC, &alarm) == 0)
        continue;
    bool is_over = nap->is_over;
    pthread_mutex_unlock(&nap->lock);
    return !is_over;
}

void nap_end(Nap *nap)
{
    pthread_mutex_lock(&nap->lock);
    nap->is_over = true;
    pthread_cond_signal(&nap->changed);
    pthread_mutex_unlock(&nap->lock);
}
