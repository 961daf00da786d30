#include "checkpoint/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool status_fail(Status *status, const char *format, ...)
{
    if (!status->ok)
        return false;
    status->ok = false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status->message, sizeof status->message, format, arguments);
    va_end(arguments);
    return false;
}

bool status_fail_on(Status *status, const char *action, const char *path)
{
    return status_fail(status, "cannot %s %s: %s", action, path, strerror(errno));
}
