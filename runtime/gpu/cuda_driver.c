/* The driver table over the CUDA runtime. */
#include "gpu/driver.h"

#include <ctype.h>
#include <cuda_runtime_api.h>
#include <hwloc/linux.h>
#include <stdio.h>
#include <string.h>

/* CUDA keeps a call's status for the thread's next cudaGetLastError(). One that we handle ourselves must
 * not be taken there for the failure of a program's launch. */
static int forget_if(cudaError_t handled, cudaError_t status)
{
    if (status == handled && cudaPeekAtLastError() == handled)
        (void)cudaGetLastError();
    return (int)status;
}

static const char *describe(int status)
{
    /* CUDA's own text speaks only of versions, though the usual cause is that there is no driver. */
    if (status == cudaErrorInsufficientDriver)
        return "no NVIDIA driver is installed, or it is too old for this build's CUDA runtime";
    return cudaGetErrorString((cudaError_t)status);
}

static int count_devices(int *count)
{
    return (int)cudaGetDeviceCount(count);
}

static int make_current(int ordinal)
{
    return (int)cudaSetDevice(ordinal);
}

/* A topology with its PCI devices would tell the same, but takes long to load. */
static bool locate(int ordinal, hwloc_bitmap_t cpus)
{
    char address[32], path[96];
    if (cudaDeviceGetPCIBusId(address, sizeof address, ordinal) != cudaSuccess)
        return false;
    for (char *digit = address; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    (void)snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpus", address);
    return hwloc_linux_read_path_as_cpumask(path, cpus) == 0 && !hwloc_bitmap_iszero(cpus);
}

static int open_device(int ordinal, CardFacts *facts)
{
    struct cudaDeviceProp properties;
    cudaError_t status = cudaSetDevice(ordinal);
    /* Freeing nothing creates the context, so that a busy or full card is refused here. */
    if (status == cudaSuccess)
        status = cudaFree(NULL);
    if (status == cudaSuccess)
        status = cudaGetDeviceProperties(&properties, ordinal);
    if (status != cudaSuccess)
        return (int)status;
    *facts = (CardFacts){.memory = properties.totalGlobalMem,
                         .shared_per_block = properties.sharedMemPerBlockOptin,
                         .processors = properties.multiProcessorCount,
                         .is_coherent = properties.pageableMemoryAccess &&
                                        properties.pageableMemoryAccessUsesHostPageTables};
    (void)snprintf(facts->name, sizeof facts->name, "%s", properties.name);
    return 0;
}

static void close_device(void)
{
    /* No reset: the program shares the context and may go on using it. */
}

static int stream_create(void **stream)
{
    cudaStream_t created = NULL;
    cudaError_t status = cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking);
    *stream = created;
    return (int)status;
}

static int stream_destroy(void *stream)
{
    return (int)cudaStreamDestroy(stream);
}

static int stream_query(void *stream)
{
    return forget_if(cudaErrorNotReady, cudaStreamQuery(stream));
}

static int stream_synchronize(void *stream)
{
    return (int)cudaStreamSynchronize(stream);
}

static int stream_wait_event(void *stream, void *event)
{
    return (int)cudaStreamWaitEvent(stream, event, 0);
}

static int event_create(void **event)
{
    cudaEvent_t created = NULL;
    cudaError_t status = cudaEventCreateWithFlags(&created, cudaEventDisableTiming);
    *event = created;
    return (int)status;
}

static int event_destroy(void *event)
{
    return (int)cudaEventDestroy(event);
}

static int event_record(void *event, void *stream)
{
    return (int)cudaEventRecord(event, stream);
}

static int event_query(void *event)
{
    return forget_if(cudaErrorNotReady, cudaEventQuery(event));
}

static int event_synchronize(void *event)
{
    return (int)cudaEventSynchronize(event);
}

static int free_memory(size_t *bytes)
{
    size_t total;
    return (int)cudaMemGetInfo(bytes, &total);
}

static int allocate(MemoryKind kind, size_t size, void **block)
{
    cudaError_t status =
        kind == MEMORY_DEVICE ? cudaMalloc(block, size) : cudaHostAlloc(block, size, cudaHostAllocDefault);
    return forget_if(cudaErrorMemoryAllocation, status);
}

static struct cudaMemLocation card_at(int ordinal)
{
    return (struct cudaMemLocation){.type = cudaMemLocationTypeDevice, .id = ordinal};
}

static int allocate_managed(size_t size, int ordinal, void **block)
{
    cudaError_t status = cudaMallocManaged(block, size, cudaMemAttachGlobal);
    if (status == cudaSuccess)
        status = cudaMemAdvise(*block, size, cudaMemAdviseSetPreferredLocation, card_at(ordinal));
    return forget_if(cudaErrorMemoryAllocation, status);
}

static int prefetch(void *stream, const void *block, size_t size, int ordinal)
{
    return (int)cudaMemPrefetchAsync(block, size, card_at(ordinal), 0, stream);
}

static int release(MemoryKind kind, void *block)
{
    return (int)(kind == MEMORY_DEVICE ? cudaFree(block) : cudaFreeHost(block));
}

static_assert(sizeof(cudaIpcMemHandle_t) == sizeof(SharedHandle));

static bool is_granted(cudaError_t status)
{
    return forget_if(status, status) == cudaSuccess;
}

static bool allocate_shared(size_t size, void **block, SharedHandle *handle)
{
    cudaIpcMemHandle_t own;
    if (!is_granted(cudaMalloc(block, size)))
        return false;
    if (!is_granted(cudaIpcGetMemHandle(&own, *block))) {
        (void)cudaFree(*block);
        return false;
    }
    memcpy(handle, &own, sizeof own);
    return true;
}

static void *map_shared(const SharedHandle *handle)
{
    cudaIpcMemHandle_t theirs;
    memcpy(&theirs, handle, sizeof theirs);
    void *mapped = nullptr;
    return is_granted(cudaIpcOpenMemHandle(&mapped, theirs, cudaIpcMemLazyEnablePeerAccess)) ? mapped
                                                                                             : nullptr;
}

static int unmap_shared(void *mapped)
{
    return (int)cudaIpcCloseMemHandle(mapped);
}

static int release_shared(void *block)
{
    return (int)cudaFree(block);
}

static int copy(void *stream, void *to, const void *from, size_t size)
{
    return (int)cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
}

static int zero(void *stream, void *block, size_t size)
{
    return (int)cudaMemsetAsync(block, 0, size, stream);
}

static int call_host(void *stream, void (*function)(void *argument), void *argument)
{
    return (int)cudaLaunchHostFunc(stream, function, argument);
}

const GpuDriver gpu_built_in_driver = {
    .not_ready = cudaErrorNotReady,
    .out_of_memory = cudaErrorMemoryAllocation,
    .describe = describe,
    .count_devices = count_devices,
    .locate = locate,
    .open = open_device,
    .close = close_device,
    .make_current = make_current,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_query = stream_query,
    .stream_synchronize = stream_synchronize,
    .stream_wait_event = stream_wait_event,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_query = event_query,
    .event_synchronize = event_synchronize,
    .free_memory = free_memory,
    .allocate = allocate,
    .allocate_managed = allocate_managed,
    .prefetch = prefetch,
    .release = release,
    .allocate_shared = allocate_shared,
    .map_shared = map_shared,
    .unmap_shared = unmap_shared,
    .release_shared = release_shared,
    .copy = copy,
    .zero = zero,
    .call_host = call_host,
};
