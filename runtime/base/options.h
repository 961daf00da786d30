/* The WHIM_* variables that tune a job. */
#ifndef WHIM_BASE_OPTIONS_H
#define WHIM_BASE_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

typedef enum { TRANSPORT_AUTO, TRANSPORT_SHM, TRANSPORT_TCP } Transport;

typedef struct {
    int threads; /* 0 if not given */
    Transport transport;
    bool chaos;
    uint64_t chaos_seed;
    bool statistics;
    const char *trace_path; /* NULL if not given */
    const char *pin;        /* auto, none, cores or a list of CPUs */
    bool show_pinning;
    uint64_t stall_seconds; /* 0 for never */
    /* In bytes, or SIZE_MAX if not given. */
    size_t gpu_memory, pinned_memory, shared_memory;
    bool unified;
} Options;

/* A bad value ends the job. An empty one counts as not given. */
Options options_from_environment(void);

#endif
