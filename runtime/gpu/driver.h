/* All that the GPU layer asks of a vendor's runtime. The calls mean what their CUDA namesakes mean. */
#ifndef WHIMBREL_GPU_DRIVER_H
#define WHIMBREL_GPU_DRIVER_H

#include <hwloc.h>
#include <stddef.h>

typedef enum { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_KINDS } MemoryKind;

typedef struct {
    char name[256];
    size_t memory, shared_per_block; /* bytes */
    int processors;
    bool is_coherent; /* it works on the host's memory in place, as a GH200 does */
} CardFacts;

/* Names device memory to another process of the host. */
typedef struct {
    char bytes[64];
} SharedHandle;

/* Functions that return int give 0 for success, or else a status of the driver's own. */
typedef struct {
    int not_ready;     /* a query's status while work remains */
    int out_of_memory; /* the one failure of `allocate` that leaves the device usable */
    const char *(*describe)(int status);

    /* Unless this finds a device, only `describe` is called after it. */
    int (*count_devices)(int *count);
    /* Sets the CPUs beside a card, if they are known. Does not open it. */
    bool (*locate)(int ordinal, hwloc_bitmap_t cpus);
    int (*open)(int ordinal, CardFacts *facts);
    void (*close)(void);
    /* A thread calls this before any function below. */
    int (*make_current)(int ordinal);

    int (*stream_create)(void **stream);
    int (*stream_destroy)(void *stream);
    int (*stream_query)(void *stream);
    int (*stream_synchronize)(void *stream);
    /* Waits for the event's latest record; later records do not matter. */
    int (*stream_wait_event)(void *stream, void *event);

    int (*event_create)(void **event);
    int (*event_destroy)(void *event);
    int (*event_record)(void *event, void *stream);
    int (*event_query)(void *event);
    int (*event_synchronize)(void *event);

    int (*free_memory)(size_t *bytes);
    int (*allocate)(MemoryKind kind, size_t size, void **block);
    /* It prefers the card, and is released as device memory. */
    int (*allocate_managed)(size_t size, int ordinal, void **block);
    int (*prefetch)(void *stream, const void *block, size_t size, int ordinal);
    int (*release)(MemoryKind kind, void *block);
    /* Hosts and cards may refuse these two, which then give false and NULL. */
    bool (*allocate_shared)(size_t size, void **block, SharedHandle *handle);
    void *(*map_shared)(const SharedHandle *handle);
    int (*unmap_shared)(void *mapped);
    int (*release_shared)(void *block);
    int (*copy)(void *stream, void *to, const void *from, size_t size);
    int (*zero)(void *stream, void *block, size_t size);

    /* `function` runs on a thread of the driver's, must not call the driver, and never runs after a fault. */
    int (*call_host)(void *stream, void (*function)(void *argument), void *argument);
} GpuDriver;

/* The build links either cuda_driver.c or no_driver.c. */
extern const GpuDriver gpu_built_in_driver;

/* Replaces the built-in driver. Call before any thread asks for the device. */
void gpu_use_driver(const GpuDriver *driver);

#endif
