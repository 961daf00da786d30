#include "block.h"

#include "kernels.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

struct Block {
    Setup setup;
    Region region;
    Order order;
    int sweeps_done;    /* of this step */
    WhimStream *stream; /* NULL on the CPU */
    double *state, *spare;
    uint64_t *result, *result_on_host; /* the same on the CPU */
};

static const Kernels *kernels(const Block *self)
{
    return self->stream ? &gpu_kernels : &cpu_kernels;
}

static void *allocate(const Block *self, size_t size)
{
    return self->stream ? whim_device_alloc(self->stream, size) : whim_buffer_alloc(size);
}

static void release(const Block *self, void *memory)
{
    if (self->stream)
        whim_device_free_private(self->stream, memory);
    else
        whim_buffer_free(memory);
}

static size_t cells_in(Region region)
{
    return (size_t)(region.extent[0] * region.extent[1] * region.extent[2]);
}

/* Every buffer's size comes from here, so none can miss a field. */
static size_t size_of(const Block *self, Region region)
{
    return cells_in(region) * self->setup.problem.fields * sizeof(double);
}

static void acquire_memory(Block *self)
{
    const char *why_not = "";
    if (self->setup.on_gpu && !whim_device(&why_not))
        whim_abort("cannot use the GPU: %s", why_not);
    self->stream = self->setup.on_gpu ? whim_stream_create(whim_device(nullptr)) : nullptr;
    self->state = allocate(self, size_of(self, self->region));
    self->spare = allocate(self, size_of(self, self->region));
    self->result = allocate(self, sizeof *self->result);
    self->result_on_host =
        self->stream ? whim_pinned_alloc(self->stream, sizeof *self->result) : self->result;
    *self->result_on_host = 0;
}

static void pack_state(WhimPacker *packer, void *object)
{
    Block *self = object;
    if (self->stream)
        whim_pack_device(packer, self->stream, self->state, size_of(self, self->region));
    else
        whim_pack_bytes(packer, self->state, size_of(self, self->region));
}

static void block_pack(WhimPacker *packer, void *object)
{
    Block *self = object;
    whim_pack(packer, self->setup);
    whim_pack(packer, self->region);
    whim_pack(packer, self->order);
    whim_pack(packer, self->sweeps_done);
    if (cells_in(self->region) == 0) /* it has not started */
        return;
    if (whim_unpacking(packer))
        acquire_memory(self);
    pack_state(packer, self);
    whim_pack(packer, *self->result_on_host); /* the stream has finished with it by now */
}

static void block_destroy(void *object)
{
    Block *self = object;
    release(self, self->state);
    release(self, self->spare);
    release(self, self->result);
    if (self->stream)
        whim_pinned_free(self->stream, self->result_on_host);
    whim_stream_destroy(self->stream);
}

WHIM_CHARE(Block, .pack = block_pack, .destroy = block_destroy);

static double *filled(const Block *self, Region region, double *memory)
{
    kernels(self)->fill(self->stream, &(Fill){self->setup.problem, region, memory, cells_in(region)});
    return memory;
}

WHIM_METHOD(Block, block_start, Order)
{
    self->setup = *(const Setup *)whim_data(args);
    WhimPoint point = whim_point(self), shape = whim_grid_of(self).shape;
    const int64_t indices[] = {point.x, point.y, point.z}, counts[] = {shape.x, shape.y, shape.z};
    for (int axis = 0; axis < 3; axis++) {
        int64_t cells = self->setup.cells[axis], first = cells * indices[axis] / counts[axis];
        self->region.first[axis] = first;
        self->region.extent[axis] = cells * (indices[axis] + 1) / counts[axis] - first;
    }
    acquire_memory(self);
    filled(self, self->region, self->state);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, args->done);
}

/* Results. Positive doubles compare as their bits do, and a NaN beats them all. */

enum { LARGEST, TOTAL };

WHIM_METHOD(Block, block_report, WhimReply)
{
    whim_contribute(self, args->tag == TOTAL ? WHIM_SUM_INT64 : WHIM_MAX_INT64, self->result_on_host, 1,
                    self->order.done);
}

static uint64_t *cleared_result(const Block *self)
{
    if (self->stream)
        whim_stream_zero(self->stream, self->result, sizeof *self->result);
    else
        *self->result = 0;
    return self->result;
}

static void report_result(const Block *self, int64_t manner)
{
    WhimCallback report = whim_callback(whim_self(self), block_report, manner);
    if (self->stream) {
        whim_stream_copy(self->stream, self->result_on_host, self->result, sizeof *self->result);
        whim_stream_notify(self->stream, report);
    } else {
        whim_reply(report, nullptr, 0);
    }
}

/* A step is three sweeps, in an order that alternates. Each needs only the two faces across its axis. */

typedef struct {
    int64_t sweep; /* counted from the start */
    int side;      /* of the receiver: 0 for the lower */
} Face;

WHIM_DECLARE_INBOX(Block, block_faces, Face);

static int current_axis(const Block *self)
{
    if (self->sweeps_done == 1)
        return 1;
    return (self->sweeps_done == 0) == (self->order.step % 2 == 1) ? 0 : 2;
}

static View current_view(const Block *self)
{
    const int64_t *extent = self->region.extent;
    int axis = current_axis(self);
    size_t width = (size_t)((axis > 0 ? extent[0] : 1) * (axis > 1 ? extent[1] : 1));
    return (View){cells_in(self->region) / width / (size_t)extent[axis], (size_t)extent[axis], width};
}

static Region lower_halo(const Block *self)
{
    Region halo = self->region;
    halo.first[current_axis(self)] -= HALO;
    halo.extent[current_axis(self)] = HALO;
    return halo;
}

/* The outermost `layers` on one side. A single layer is repeated. */
static double *cut_face(const Block *self, int side, size_t layers)
{
    View view = current_view(self);
    size_t size = size_of(self, lower_halo(self));
    Cut cut = {view,        side ? view.length - layers : 0,
               layers > 1,  size / sizeof(double),
               self->state, allocate(self, size)};
    kernels(self)->cut(self->stream, &cut);
    return cut.to;
}

static void begin_sweep(Block *self)
{
    int64_t sweep = 3 * self->order.step + self->sweeps_done;
    size_t size = size_of(self, lower_halo(self));
    int neighbours = 0;
    for (int side = 0; side < 2; side++) {
        int offset[3] = {};
        offset[current_axis(self)] = side ? 1 : -1;
        if (!whim_has_neighbour(self, offset[0], offset[1], offset[2]))
            continue;
        neighbours++;
        WhimChare neighbour = whim_neighbour(self, offset[0], offset[1], offset[2]);
        Face face = {sweep, 1 - side};
        double *cells = cut_face(self, side, HALO);
        if (self->stream)
            whim_send_device(self->stream, neighbour, block_faces, &face, .buffer = cells, .size = size);
        else
            whim_send(neighbour, block_faces, &face, .buffer = cells, .size = size);
    }
    whim_expect(self, block_faces, sweep, neighbours);
}

static double *wall(const Block *self, int side)
{
    if (self->setup.has_wind && current_axis(self) == 0 && side == 0)
        return filled(self, lower_halo(self), allocate(self, size_of(self, lower_halo(self))));
    return cut_face(self, side, 1);
}

static void sweep_between(Block *self, const double *lower, const double *upper)
{
    Sweep sweep = {.rules = self->setup.problem.rules,
                   .axis = current_axis(self),
                   .view = current_view(self),
                   .fields = self->setup.problem.fields,
                   .from = self->state,
                   .faces = {lower, upper},
                   .to = self->spare,
                   .fastest = self->sweeps_done == 2 ? cleared_result(self) : nullptr};
    sweep.rules.ratio = self->order.ratio;
    sweep.shift = sweep.view.width >= 1 << WIDE_TILE_SHIFT ? WIDE_TILE_SHIFT : 0;
    sweep.tiles_across = howmany(sweep.view.width, 1U << sweep.shift);
    sweep.rows = (unsigned)sweep.view.length + 2 * HALO;
    size_t rows = sweep.view.lines * sweep.rows - 2 * HALO;
    sweep.tiles = sweep.tiles_across * howmany(rows, (TILE >> sweep.shift) - 2 * HALO);
    kernels(self)->sweep(self->stream, &sweep);
    self->spare = self->state;
    self->state = sweep.to;
}

WHIM_INBOX(Block, block_faces, Face, .tag = args->sweep, .key = args->side)
{
    double *faces[2] = {};
    for (int64_t i = 0; i < count; i++)
        faces[args[i]->side] =
            self->stream ? whim_take_device_data(args[i], self->stream, nullptr) : whim_take_data(args[i]);
    for (int side = 0; side < 2; side++)
        if (!faces[side])
            faces[side] = wall(self, side);
    sweep_between(self, faces[0], faces[1]);
    release(self, faces[0]);
    release(self, faces[1]);
    if (++self->sweeps_done < 3)
        begin_sweep(self);
    else
        report_result(self, LARGEST);
}

WHIM_METHOD(Block, block_advance, Order)
{
    self->order = *args;
    self->sweeps_done = 0;
    begin_sweep(self);
}

/* Output. */

static size_t rows_of(const Block *self)
{
    return size_of(self, self->region) / sizeof(double) / (size_t)self->region.extent[0];
}

WHIM_METHOD(Block, block_digest, Order)
{
    self->order = *args;
    kernels(self)->digest(self->stream,
                          &(Digest){self->region, rows_of(self), self->state, cleared_result(self)});
    report_result(self, TOTAL);
}

WHIM_METHOD(Block, block_write, Order)
{
    const char *path = whim_data(args);
    const int64_t *first = self->region.first, *extent = self->region.extent, *cells = self->setup.cells;
    size_t size;
    double *values = whim_pack_to_buffer(pack_state, self, &size);
    int file = open(path, O_WRONLY);
    bool ok = file >= 0;
    for (int64_t row = 0; ok && row < (int64_t)rows_of(self); row++) {
        int64_t plane = row / extent[1], y = first[1] + row % extent[1];
        int64_t z = plane / extent[2] * cells[2] + first[2] + plane % extent[2]; /* through all fields */
        ssize_t bytes = extent[0] * (ssize_t)sizeof *values;
        off_t at = HEADER_SIZE + ((z * cells[1] + y) * cells[0] + first[0]) * (off_t)sizeof *values;
        errno = ENOSPC; /* what a short write means */
        ok = pwrite(file, values + row * extent[0], (size_t)bytes, at) == bytes;
    }
    if (!ok || close(file) != 0)
        whim_abort("cannot write %s: %s", path, strerror(errno));
    whim_buffer_free(values);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, args->done);
}
