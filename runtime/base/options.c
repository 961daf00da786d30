#include "base/options.h"

#include "base/byte_size.h"
#include "base/cpus.h"
#include "base/layout.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

enum { USUAL_STALL_SECONDS = 300, LONGEST_STALL_SECONDS = 1000000 };

static const char *given(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

static bool read_number(const char *name, uint64_t least, uint64_t most, uint64_t *number)
{
    const char *text = given(name);
    if (!text)
        return false;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || *number < least || *number > most)
        whim_abort("%s is '%s', not a number from %" PRIu64 " to %" PRIu64, name, text, least, most);
    return true;
}

static bool read_switch(const char *name)
{
    uint64_t value;
    return read_number(name, 0, 1, &value) && value;
}

static size_t read_size(const char *name)
{
    const char *text = given(name);
    size_t size = SIZE_MAX;
    if (text && !byte_size_read(text, &size))
        whim_abort("%s is '%s', not " BYTE_SIZE_CHOICES, name, text);
    return size;
}

static const char *read_pin(void)
{
    const char *text = given("WHIM_PIN");
    if (text && pin_mode(text) == PIN_INVALID)
        whim_abort("WHIM_PIN is '%s', not " PIN_CHOICES, text);
    return text ? text : "auto";
}

static Transport read_transport(void)
{
    const char *text = given("WHIM_TRANSPORT");
    if (!text || strcmp(text, "auto") == 0)
        return TRANSPORT_AUTO;
    if (strcmp(text, "shm") == 0)
        return TRANSPORT_SHM;
    if (strcmp(text, "tcp") == 0)
        return TRANSPORT_TCP;
    whim_abort("WHIM_TRANSPORT is '%s', not auto, shm or tcp", text);
}

Options options_from_environment(void)
{
    Options options = {.transport = read_transport(), .stall_seconds = USUAL_STALL_SECONDS};
    uint64_t threads;
    if (read_number("WHIM_THREADS", 1, MOST_WORKERS_PER_PROCESS, &threads))
        options.threads = (int)threads;
    options.chaos = read_number("WHIM_CHAOS", 0, UINT64_MAX, &options.chaos_seed);
    options.statistics = read_switch("WHIM_STATS");
    options.pin = read_pin();
    options.show_pinning = read_switch("WHIM_SHOW_PINNING");
    options.trace_path = given("WHIM_TRACE");
    read_number("WHIM_STALL_SECONDS", 0, LONGEST_STALL_SECONDS, &options.stall_seconds);
    options.gpu_memory = read_size("WHIM_GPU_MEMORY");
    options.pinned_memory = read_size("WHIM_PINNED_MEMORY");
    options.shared_memory = read_size("WHIM_GPU_SHARED_MEMORY");
    options.unified = read_switch("WHIM_UNIFIED");
    return options;
}
