#include "gpu/fault.h"

#include "gpu/device.h"
#include "gpu/stream.h"

#include <stdarg.h>
#include <whimbrel/job.h>

static void list_unfinished(WhimDevice *device, char *text, size_t size)
{
    FILE *out = fmemopen(text, size, "w");
    if (!out)
        return;
    size_t listed = 0;
    pthread_mutex_lock(&device->streams_lock);
    for (WhimStream *stream = LIST_FIRST(&device->streams); stream; stream = LIST_NEXT(stream, link))
        journal_list(&stream->journal, out, &listed);
    pthread_mutex_unlock(&device->streams_lock);
    if (listed == 0)
        (void)fputs("nothing", out);
    (void)fclose(out);
}

void device_fail(WhimDevice *device, int status, const char *format, ...)
{
    char activity[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(activity, sizeof activity, format, arguments);
    va_end(arguments);

    char unfinished[2048] = "unknown";
    list_unfinished(device, unfinished, sizeof unfinished);
    whim_abort("GPU %d (%s): %s, while %s; launched since the last completion: %s", device->card.ordinal,
               device->facts.name, device->driver->describe(status), activity, unfinished);
}
