#include "io/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void failure_set(Failure *failure, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(failure->text, sizeof failure->text, format, values);
    va_end(values);
}

void failure_append(Failure *failure, const char *format, ...)
{
    size_t used = strlen(failure->text);
    va_list values;
    va_start(values, format);
    vsnprintf(failure->text + used, sizeof failure->text - used, format, values);
    va_end(values);
}

void failure_set_errno(Failure *failure, const char *path, const char *action)
{
    char words[128];
    failure_set(failure, "%s: cannot %s: %s", path, action, strerror_r(errno, words, sizeof words));
}
