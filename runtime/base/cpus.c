#include "base/cpus.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CPUS = 1 << 20 };

/* The kernel refuses a mask that is shorter than its own, and does not say how long that is. */
CpuMask cpu_mask_of_thread(void)
{
    for (size_t size = sizeof(cpu_set_t); size <= CPU_ALLOC_SIZE(MOST_CPUS); size *= 2) {
        cpu_set_t *bits = calloc(1, size);
        if (bits && sched_getaffinity(0, size, bits) == 0)
            return (CpuMask){bits, size};
        int error = errno;
        free(bits);
        errno = error;
        if (error != EINVAL)
            break;
    }
    return (CpuMask){};
}

PinMode pin_mode(const char *text)
{
    static const char *const names[] = {[PIN_AUTO] = "auto", [PIN_NONE] = "none", [PIN_CORES] = "cores"};
    for (PinMode mode = 0; mode < PIN_LIST; mode++)
        if (strcmp(text, names[mode]) == 0)
            return mode;
    return cpu_list_at(text, INT64_MAX) == CPU_LIST_ENDED ? PIN_LIST : PIN_INVALID;
}

/* Negative if there is none. */
static int read_number(const char **cursor)
{
    if (!isdigit((unsigned char)**cursor))
        return -1;
    char *end;
    long number = strtol(*cursor, &end, 10);
    *cursor = end;
    return number < MOST_CPUS ? (int)number : -1;
}

static bool read_field(const char **cursor, char mark, int *number)
{
    if (**cursor != mark)
        return false;
    ++*cursor;
    *number = read_number(cursor);
    return true;
}

int cpu_list_at(const char *list, int64_t position)
{
    for (;; list++) {
        int first = read_number(&list), last = first, stride = 1, run = 1;
        if (read_field(&list, '-', &last) && read_field(&list, ':', &stride))
            read_field(&list, '.', &run);
        if (first < 0 || last < first || run < 1 || stride < run || (*list && *list != ','))
            return CPU_LIST_INVALID;
        for (int cpu = first; cpu <= last; cpu++)
            if ((cpu - first) % stride < run && position-- == 0)
                return cpu;
        if (!*list)
            return CPU_LIST_ENDED;
    }
}
