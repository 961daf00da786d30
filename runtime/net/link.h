/* What each kind of launcher provides behind bootstrap.h. */
#ifndef WHIM_NET_LINK_H
#define WHIM_NET_LINK_H

#include "net/bootstrap.h"

#include <time.h>

typedef struct {
    BootstrapProgress progress; /* may be NULL */
    void *context;
} LinkWait;

/* The first member of a link, which is one block from link_allocate. */
struct Bootstrap {
    int rank, rank_count;
    void (*gather)(Bootstrap *self, Blob own, Blob *blobs, LinkWait wait);
    void (*leave)(Bootstrap *self);
};

/* These return NULL if no such launcher started the process. */
Bootstrap *link_to_whimrun(void);
Bootstrap *link_to_pmix(void);

/* Makes progress until `is_over`, which may sleep for up to `patience`. */
void link_wait(LinkWait wait, bool (*is_over)(void *subject, const struct timespec *patience), void *subject);

[[noreturn, gnu::format(printf, 1, 2)]] void link_fail(const char *format, ...);
/* Zeroed, and never NULL. */
void *link_allocate(size_t size);
Blob link_copy(const void *bytes, size_t size);

#endif
