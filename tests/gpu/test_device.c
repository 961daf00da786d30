/* The driver table of the test device. A stream is a timeline and an event is a mark on one. */
#include "test_device.h"

#include "gpu/driver.h"
#include "gpu/stream.h"
#include "timeline.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SUCCESS, NOT_READY, OUT_OF_MEMORY, ILLEGAL_ACCESS, LAUNCH_REFUSED };
enum { UNWRITTEN_BYTE = 0xA5, FIELD_SIZE = 64 };

typedef struct {
    size_t size;
    MemoryKind kind;
    max_align_t bytes[];
} Allocation;

static atomic_size_t bytes_held[MEMORY_KINDS], bytes_prefetched;
static atomic_int open_handles, shared_files;
static atomic_bool is_open;
static thread_local bool is_current;

static void require(bool condition, const char *complaint)
{
    if (!condition)
        whim_abort("test device: %s", complaint);
}

/* Every call passes through here. The device's own threads are never current, so this catches a host
 * function that calls the driver as well. */
static int device_status(void)
{
    require(is_current, "called from a thread where the device is not current");
    return timelines_have_faulted() ? ILLEGAL_ACCESS : SUCCESS;
}

static int count_handle(int change)
{
    atomic_fetch_add_explicit(&open_handles, change, memory_order_relaxed);
    return device_status();
}

static const char *describe(int status)
{
    switch (status) {
    case OUT_OF_MEMORY:
        return "out of memory";
    case ILLEGAL_ACCESS:
        return "illegal memory access";
    case LAUNCH_REFUSED:
        return "launch refused";
    default:
        return "unexpected status";
    }
}

/* Copies a field of a list, or returns false if the list is shorter. */
static bool field_of(const char *list, const char *separator, int place, char field[static FIELD_SIZE])
{
    for (; list && place > 0; place--)
        list = strpbrk(list, separator) ? strpbrk(list, separator) + 1 : nullptr;
    if (list)
        (void)snprintf(field, FIELD_SIZE, "%.*s", (int)strcspn(list, separator), list);
    return list;
}

/* The number among all cards of a visible one, or -1. */
static int find_card(int ordinal, char cpus[static FIELD_SIZE])
{
    const char *cards = getenv("TEST_CARDS"), *visible = cards ? getenv("CUDA_VISIBLE_DEVICES") : nullptr;
    if (visible && !(field_of(visible, ",", ordinal, cpus) && isdigit((unsigned char)*cpus)))
        return -1;
    int number = visible ? (int)strtol(cpus, nullptr, 10) : ordinal;
    return field_of(cards ? cards : "|", "|", number, cpus) ? number : -1;
}

static int count_devices(int *count)
{
    char cpus[FIELD_SIZE];
    for (*count = 0; find_card(*count, cpus) >= 0;)
        ++*count;
    return SUCCESS;
}

static bool locate(int ordinal, hwloc_bitmap_t cpus)
{
    char list[FIELD_SIZE];
    return find_card(ordinal, list) >= 0 && *list && hwloc_bitmap_list_sscanf(cpus, list) == 0;
}

static uint64_t choose_seed(void)
{
    const char *seed = getenv("WHIM_CHAOS");
    return (seed ? strtoull(seed, NULL, 10) : 0) + 1000 * (uint64_t)whim_rank();
}

static int open_device(int ordinal, CardFacts *facts)
{
    char cpus[FIELD_SIZE];
    *facts = (CardFacts){.memory = TEST_DEVICE_BYTES,
                         .shared_per_block = TEST_DEVICE_SHARED_BYTES,
                         .processors = TEST_DEVICE_PROCESSORS,
                         .is_coherent = getenv("TEST_COHERENT")};
    (void)snprintf(facts->name, sizeof facts->name, "test device %d", find_card(ordinal, cpus));
    timelines_start(choose_seed());
    atomic_store_explicit(&is_open, true, memory_order_relaxed);
    return SUCCESS;
}

static void close_device(void)
{
    timelines_stop();
    atomic_store_explicit(&is_open, false, memory_order_relaxed);
    require(atomic_load_explicit(&open_handles, memory_order_relaxed) == 0,
            "closed with a stream, an event or a block left");
}

static int make_current(int)
{
    is_current = true;
    return SUCCESS;
}

static int stream_create(void **stream)
{
    *stream = timeline_create();
    return count_handle(+1);
}

static int stream_destroy(void *)
{
    return count_handle(-1);
}

static int query(Mark mark)
{
    bool passed = mark_has_passed(mark);
    int status = device_status();
    return status == SUCCESS && !passed ? NOT_READY : status;
}

static int synchronize(Mark mark)
{
    mark_wait(mark);
    return device_status();
}

static int stream_query(void *stream)
{
    return query(timeline_end(stream));
}

static int stream_synchronize(void *stream)
{
    return synchronize(timeline_end(stream));
}

static int stream_wait_event(void *stream, void *event)
{
    timeline_add(stream, *(Mark *)event, NULL, NULL, 0);
    return device_status();
}

static int event_create(void **event)
{
    *event = calloc(1, sizeof(Mark));
    return *event ? count_handle(+1) : OUT_OF_MEMORY;
}

static int event_destroy(void *event)
{
    free(event);
    return count_handle(-1);
}

static int event_record(void *event, void *stream)
{
    *(Mark *)event = timeline_end(stream);
    return device_status();
}

static int event_query(void *event)
{
    return query(*(Mark *)event);
}

static int event_synchronize(void *event)
{
    return synchronize(*(Mark *)event);
}

static size_t bytes_free(MemoryKind kind)
{
    size_t held = atomic_load_explicit(&bytes_held[kind], memory_order_relaxed);
    return held < TEST_DEVICE_BYTES ? TEST_DEVICE_BYTES - held : 0;
}

static int free_memory(size_t *bytes)
{
    *bytes = bytes_free(MEMORY_DEVICE);
    return device_status();
}

static int grant(MemoryKind kind, size_t size, void **block)
{
    Allocation *allocation = malloc(sizeof *allocation + size);
    if (!allocation)
        return OUT_OF_MEMORY;
    allocation->size = size;
    allocation->kind = kind;
    memset(allocation->bytes, UNWRITTEN_BYTE, size);
    atomic_fetch_add_explicit(&bytes_held[kind], size, memory_order_relaxed);
    *block = allocation->bytes;
    return count_handle(+1);
}

/* A pool makes one allocation of its kind at a time. */
static int allocate(MemoryKind kind, size_t size, void **block)
{
    return size > bytes_free(kind) ? OUT_OF_MEMORY : grant(kind, size, block);
}

static int allocate_managed(size_t size, int, void **block)
{
    require(size <= bytes_free(MEMORY_DEVICE) || getenv("TEST_COHERENT"),
            "more managed memory than is free, which can hang a card");
    return grant(MEMORY_DEVICE, size, block);
}

static int prefetch(void *, const void *, size_t size, int)
{
    atomic_fetch_add_explicit(&bytes_prefetched, size, memory_order_relaxed);
    return device_status();
}

static int release(MemoryKind kind, void *block)
{
    Allocation *allocation = (Allocation *)((char *)block - offsetof(Allocation, bytes));
    require(allocation->kind == kind, "a block was released as the other kind");
    atomic_fetch_sub_explicit(&bytes_held[kind], allocation->size, memory_order_relaxed);
    free(allocation);
    return count_handle(-1);
}

/* Shared memory is a file, which starts with this. Its handle is its path. */
typedef struct {
    size_t length;
    int file;
    atomic_int guests; /* mappings in other processes */
    max_align_t bytes[];
} SharedFile;

static SharedFile *map_file(int file, size_t length, int sharing)
{
    SharedFile *shared = mmap(nullptr, length, PROT_READ | PROT_WRITE, sharing, file, 0);
    require(shared != MAP_FAILED && device_status() == SUCCESS, "cannot map shared memory");
    return shared;
}

static SharedFile *file_around(void *block)
{
    return (SharedFile *)((char *)block - offsetof(SharedFile, bytes));
}

static bool allocate_shared(size_t size, void **block, SharedHandle *handle)
{
    size_t length = sizeof(SharedFile) + size;
    int file = memfd_create("test device", MFD_CLOEXEC);
    require(file >= 0 && ftruncate(file, (off_t)length) == 0, "cannot create shared memory");
    SharedFile *shared = map_file(file, length, MAP_SHARED);
    *shared = (SharedFile){.length = length, .file = file};
    atomic_fetch_add_explicit(&shared_files, 1, memory_order_relaxed);
    *block = shared->bytes;
    (void)snprintf(handle->bytes, sizeof handle->bytes, "/proc/%d/fd/%d", getpid(), file);
    return true;
}

static void *map_shared(const SharedHandle *handle)
{
    if (getenv("TEST_UNSHARED"))
        return nullptr;
    int file = open(handle->bytes, O_RDWR | O_CLOEXEC);
    require(file >= 0, "a handle names no memory");
    SharedFile *shared =
        map_file(file, (size_t)lseek(file, 0, SEEK_END), getenv("TEST_LOSSY") ? MAP_PRIVATE : MAP_SHARED);
    close(file);
    atomic_fetch_add_explicit(&shared->guests, 1, memory_order_relaxed);
    count_handle(+1);
    return shared->bytes;
}

static int unmap_shared(void *mapped)
{
    SharedFile *shared = file_around(mapped);
    atomic_fetch_sub_explicit(&shared->guests, 1, memory_order_relaxed);
    munmap(shared, shared->length);
    return count_handle(-1);
}

static int release_shared(void *block)
{
    SharedFile *shared = file_around(block);
    require(atomic_load_explicit(&shared->guests, memory_order_relaxed) == 0,
            "memory was released while another process had it mapped");
    close(shared->file);
    munmap(shared, shared->length);
    atomic_fetch_sub_explicit(&shared_files, 1, memory_order_relaxed);
    return device_status();
}

static int queue(void *stream, void (*run)(const void *arguments), const void *arguments, size_t size)
{
    int status = device_status();
    if (status == SUCCESS)
        timeline_add(stream, (Mark){}, run, arguments, size);
    return status;
}

typedef struct {
    void *to;
    const void *from; /* NULL for zeros */
    size_t size;
} Transfer;

static void run_transfer(const void *arguments)
{
    const Transfer *transfer = arguments;
    if (transfer->from)
        memcpy(transfer->to, transfer->from, transfer->size);
    else
        memset(transfer->to, 0, transfer->size);
}

static int copy(void *stream, void *to, const void *from, size_t size)
{
    require(to && from, "a copy has a null side");
    return queue(stream, run_transfer, &(Transfer){to, from, size}, sizeof(Transfer));
}

static int zero(void *stream, void *block, size_t size)
{
    return queue(stream, run_transfer, &(Transfer){block, NULL, size}, sizeof(Transfer));
}

typedef struct {
    void (*function)(void *argument);
    void *argument;
} HostCall;

static void run_host_call(const void *arguments)
{
    const HostCall *call = arguments;
    call->function(call->argument);
}

static int call_host(void *stream, void (*function)(void *argument), void *argument)
{
    return queue(stream, run_host_call, &(HostCall){function, argument}, sizeof(HostCall));
}

static const GpuDriver test_driver = {
    .not_ready = NOT_READY,
    .out_of_memory = OUT_OF_MEMORY,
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

size_t test_device_free_bytes(void)
{
    return bytes_free(MEMORY_DEVICE);
}

void test_device_occupy(size_t bytes)
{
    atomic_fetch_add_explicit(&bytes_held[MEMORY_DEVICE], bytes, memory_order_relaxed);
}

size_t test_device_prefetched(void)
{
    return atomic_load_explicit(&bytes_prefetched, memory_order_relaxed);
}

int test_device_run(int argc, char **argv, int (*driver)(int argc, char **argv))
{
    gpu_use_driver(&test_driver);
    int status = whim_run(argc, argv, driver);
    require(!atomic_load_explicit(&is_open, memory_order_relaxed), "still open after the job");
    require(atomic_load_explicit(&shared_files, memory_order_relaxed) == 0,
            "shared memory is left after the job");
    return status;
}

void test_launch_named(WhimStream *stream, const char *name, void (*kernel)(const void *arguments),
                       const void *arguments, size_t size)
{
    whim_stream_launched(stream, name, queue(whim_stream_native(stream), kernel, arguments, size));
}

void test_launch_refused(WhimStream *stream, const char *name)
{
    whim_stream_launched(stream, name, LAUNCH_REFUSED);
}

void test_device_fault(void)
{
    timelines_fault();
}

/* A gate is an empty timeline whose first task the stream waits for. */
TestGate *test_gate_close(WhimStream *stream)
{
    Timeline *gate = timeline_create();
    timeline_add(stream->native, (Mark){gate, 1}, NULL, NULL, 0);
    return (TestGate *)gate;
}

void test_gate_open(TestGate *gate)
{
    timeline_add((Timeline *)gate, (Mark){}, NULL, NULL, 0);
}
