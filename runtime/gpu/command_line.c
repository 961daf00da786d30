/* The GPU options of a program's own command line. */
#include "base/byte_size.h"

#include <stdlib.h>
#include <string.h>
#include <whimbrel/gpu.h>
#include <whimbrel/job.h>

static void set_variable(const char *name, const char *value)
{
    if (setenv(name, value, true) != 0)
        whim_abort("cannot set %s", name);
}

static void set_memory(const char *text)
{
    size_t size;
    if (!text)
        whim_abort("--gpu-memory needs a value");
    if (!byte_size_read(text, &size))
        whim_abort("--gpu-memory needs " BYTE_SIZE_CHOICES ", not '%s'", text);
    set_variable("WHIM_GPU_MEMORY", text);
}

void whim_take_gpu_options(int *argc, char **argv)
{
    static const char joined[] = "--gpu-memory=";
    int kept = *argc > 0, next = kept;
    for (; next < *argc && strcmp(argv[next], "--") != 0; next++) {
        if (strcmp(argv[next], "--unified") == 0)
            set_variable("WHIM_UNIFIED", "1");
        else if (strcmp(argv[next], "--gpu-memory") == 0)
            set_memory(argv[++next]);
        else if (strncmp(argv[next], joined, strlen(joined)) == 0)
            set_memory(argv[next] + strlen(joined));
        else
            argv[kept++] = argv[next];
    }
    while (next < *argc)
        argv[kept++] = argv[next++];
    argv[kept] = nullptr;
    *argc = kept;
}
