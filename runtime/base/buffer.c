#include "base/buffer.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <whimbrel/message.h>

/* ASan still sees a use of a kept block, or of the room beyond a buffer's size. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

typedef struct {
    alignas(WHIM_ALIGNMENT) atomic_size_t references;
    size_t capacity; /* as asked for */
} BufferHeader;

/* Too large to be kept, so that only the rare way of freeing has to tell proxies apart. */
constexpr size_t PROXY_CAPACITY = SIZE_MAX;

static_assert(alignof(max_align_t) >= WHIM_ALIGNMENT, "malloc aligns buffers and messages");

/* Freed blocks are kept for reuse. malloc gives a large one back to the kernel, and faulting its pages in
 * again takes several times as long as filling them; for a small one it takes as long as the copy. */
enum { SMALL_STEP = 256, LARGEST_SMALL = 16 << 10, LARGEST_KEPT = 128 << 20, HUGE_PAGE = 2 << 20 };
enum { MOST_SHELVED = 32 };

typedef struct {
    size_t most_blocks, most_bytes;
    size_t count, bytes;
    struct {
        BufferHeader *header;
        size_t room;
    } blocks[MOST_SHELVED]; /* the latest is last, and likeliest to be in a cache */
} Shelf;

[[gnu::tls_model("initial-exec")]] static thread_local Shelf *small_shelf;
static pthread_mutex_t large_lock = PTHREAD_MUTEX_INITIALIZER;
static Shelf large_shelf = {.most_blocks = MOST_SHELVED, .most_bytes = 512 << 20};

/* Sizes that differ a little share their blocks. Pages that are never touched cost no memory. */
static size_t room_for(size_t size)
{
    if (size <= LARGEST_SMALL)
        return round_up(size, SMALL_STEP);
    return size <= LARGEST_KEPT ? (size_t)1 << (64 - __builtin_clzll(size - 1)) : size;
}

static BufferHeader *remove_block(Shelf *shelf, size_t slot)
{
    BufferHeader *header = shelf->blocks[slot].header;
    shelf->bytes -= shelf->blocks[slot].room;
    for (shelf->count--; slot < shelf->count; slot++)
        shelf->blocks[slot] = shelf->blocks[slot + 1];
    return header;
}

static BufferHeader *take_from(Shelf *shelf, size_t room)
{
    for (size_t slot = shelf->count; slot-- > 0;)
        if (shelf->blocks[slot].room == room)
            return remove_block(shelf, slot);
    return NULL;
}

static void put_on(Shelf *shelf, BufferHeader *header, size_t room)
{
    while (shelf->count == shelf->most_blocks || shelf->bytes + room > shelf->most_bytes)
        free(remove_block(shelf, 0));
    ASAN_POISON_MEMORY_REGION(header, sizeof *header + room);
    shelf->blocks[shelf->count].header = header;
    shelf->blocks[shelf->count++].room = room;
    shelf->bytes += room;
}

static void clear(Shelf *shelf)
{
    while (shelf->count)
        free(remove_block(shelf, shelf->count - 1));
}

static BufferHeader *take_kept(size_t room)
{
    if (room <= LARGEST_SMALL)
        return small_shelf ? take_from(small_shelf, room) : NULL;
    pthread_mutex_lock(&large_lock);
    BufferHeader *header = take_from(&large_shelf, room);
    pthread_mutex_unlock(&large_lock);
    return header;
}

static void keep_or_free(BufferHeader *header)
{
    size_t room = room_for(header->capacity);
    if (room <= LARGEST_SMALL && small_shelf) {
        put_on(small_shelf, header, room);
    } else if (room > LARGEST_SMALL && room <= LARGEST_KEPT) {
        pthread_mutex_lock(&large_lock);
        put_on(&large_shelf, header, room);
        pthread_mutex_unlock(&large_lock);
    } else {
        Proxy *proxy = (Proxy *)(header + 1);
        if (buffer_is_proxy(proxy))
            proxy->release(proxy);
        free(header);
    }
}

/* Huge pages save most of the faults of the first filling. The kernel is free to refuse. */
static BufferHeader *new_block(size_t size, size_t room)
{
    char *block = memory_alloc(checked_sum(sizeof(BufferHeader), room));
    size_t lead = -(uintptr_t)block % HUGE_PAGE;
    if (size >= lead + HUGE_PAGE)
        madvise(block + lead, (size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return (BufferHeader *)block;
}

void *whim_buffer_alloc(size_t size)
{
    size_t room = room_for(size);
    BufferHeader *header = take_kept(room);
    if (!header)
        header = new_block(size, room);
    ASAN_POISON_MEMORY_REGION(header, sizeof *header + room);
    ASAN_UNPOISON_MEMORY_REGION(header, sizeof *header + size);
    atomic_init(&header->references, 1);
    header->capacity = size;
    return header + 1;
}

void whim_buffer_free(void *buffer)
{
    if (!buffer)
        return;
    BufferHeader *header = (BufferHeader *)buffer - 1;
    /* The only holder needs no locked instruction, since nobody else can add a reference. */
    if (atomic_load_explicit(&header->references, memory_order_acquire) == 1 ||
        atomic_fetch_sub_explicit(&header->references, 1, memory_order_acq_rel) == 1)
        keep_or_free(header);
}

void *buffer_retain(void *buffer)
{
    atomic_size_t *references = &((BufferHeader *)buffer - 1)->references;
    if (atomic_load_explicit(references, memory_order_acquire) == 1)
        atomic_store_explicit(references, 2, memory_order_relaxed);
    else
        atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
    return buffer;
}

void *buffer_copy_of(const void *bytes, size_t size)
{
    return memcpy(whim_buffer_alloc(size), bytes, size);
}

size_t buffer_capacity(const void *buffer)
{
    return ((const BufferHeader *)buffer - 1)->capacity;
}

void *buffer_create_proxy(size_t size)
{
    BufferHeader *header = memory_alloc(sizeof *header + size);
    atomic_init(&header->references, 1);
    header->capacity = PROXY_CAPACITY;
    return header + 1;
}

bool buffer_is_proxy(const void *buffer)
{
    return buffer_capacity(buffer) == PROXY_CAPACITY;
}

void buffers_open_thread(void)
{
    small_shelf = memory_alloc(sizeof *small_shelf);
    *small_shelf = (Shelf){.most_blocks = 8, .most_bytes = SIZE_MAX};
}

void buffers_close_thread(void)
{
    clear(small_shelf);
    free(small_shelf);
    small_shelf = NULL;
}

void buffers_close(void)
{
    pthread_mutex_lock(&large_lock);
    clear(&large_shelf);
    pthread_mutex_unlock(&large_lock);
}
