/* The driver table over the CUDA runtime. */
#include "gpu/driver.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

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

static int open_device(int ordinal, char *name, size_t name_size)
{
    struct cudaDeviceProp properties;
    cudaError_t status = cudaSetDevice(ordinal);
    /* Freeing nothing creates the context, so that a busy or full card is refused here. */
    if (status == cudaSuccess)
        status = cudaFree(NULL);
    if (status == cudaSuccess)
        status = cudaGetDeviceProperties(&properties, ordinal);
    if (status == cudaSuccess)
        (void)snprintf(name, name_size, "%s", properties.name);
    return (int)status;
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

static int allocate(MemoryKind kind, size_t size, void **block)
{
    cudaError_t status =
        kind == MEMORY_DEVICE ? cudaMalloc(block, size) : cudaHostAlloc(block, size, cudaHostAllocDefault);
    return forget_if(cudaErrorMemoryAllocation, status);
}

static int release(MemoryKind kind, void *block)
{
    return (int)(kind == MEMORY_DEVICE ? cudaFree(block) : cudaFreeHost(block));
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
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .zero = zero,
    .call_host = call_host,
};
