/* Why something failed, in words for the user. Whoever recognises a failure describes it, callers pass it
 * up, and main prints it. */
#ifndef GRAVITY_IO_FAILURE_H
#define GRAVITY_IO_FAILURE_H

#include <limits.h>

typedef struct {
    char text[PATH_MAX + 512]; /* room for a path and a cause; empty when all is well */
} Failure;

void failure_set(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));
void failure_append(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* "PATH: cannot ACTION: " and the meaning of errno. */
void failure_set_errno(Failure *failure, const char *path, const char *action);

/* For `return FAIL(failure, ...);` in functions that return whether they succeeded. */
#define FAIL(failure, ...) (failure_set(failure, __VA_ARGS__), false)
#define FAIL_ERRNO(failure, path, action) (failure_set_errno(failure, path, action), false)

static inline bool failure_is_set(const Failure *failure)
{
    return failure->text[0] != '\0';
}

#endif
