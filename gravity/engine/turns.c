/* For measuring processes that share a device. With WHIMGRAV_TURNS naming a file, a process holds a lock on
 * that file while its kernels run, and the phases' times then cover those kernels and nothing else. */
#include "kernel/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* A process has one back end. */
static struct {
    Backend plain;
    Phase phase;
    int file;
} turns;

static void lock(int operation)
{
    while (flock(turns.file, operation) != 0)
        if (errno != EINTR)
            whim_abort("cannot lock the file of WHIMGRAV_TURNS: %s", strerror(errno));
}

static void begin_phase(WHIM_UNUSED Backend *self, Phase phase)
{
    turns.phase = phase;
}

/* Its copies, and the GPU's switch between processes, come before the time starts. An idle GPU would also
 * time the host's launch, so it is kept busy meanwhile. */
static void take_turn(Backend *self)
{
    constexpr uint32_t IDLE_THREADS = 1 << 24;
    lock(LOCK_EX);
    turns.plain.run(self, KERNEL_do_nothing, &(Scene){}, 1);
    turns.plain.wait(self);
    if (self->stream)
        turns.plain.run(self, KERNEL_do_nothing, &(Scene){}, IDLE_THREADS);
    turns.plain.begin_phase(self, turns.phase);
}

static void end_turn(Backend *self)
{
    turns.plain.wait(self);
    lock(LOCK_UN);
}

static void run(Backend *self, Kernel kernel, const Scene *scene, uint32_t count)
{
    take_turn(self);
    turns.plain.run(self, kernel, scene, count);
    end_turn(self);
}

static uint32_t sort(Backend *self, const Scene *scene, uint32_t needless_bits)
{
    take_turn(self);
    uint32_t passed_over = turns.plain.sort(self, scene, needless_bits);
    end_turn(self);
    return passed_over;
}

static void select_in_turn(Backend *self, const Scene *scene, uint32_t *count)
{
    take_turn(self);
    turns.plain.select(self, scene, count);
    end_turn(self);
}

#define IN_TURN(call)                                             \
    static void call##_in_turn(Backend *self, const Scene *scene) \
    {                                                             \
        take_turn(self);                                          \
        turns.plain.call(self, scene);                            \
        end_turn(self);                                           \
    }
IN_TURN(summarise)
IN_TURN(gravity)
IN_TURN(sum_lattice)
IN_TURN(pull_lattice)

static void destroy(Backend *self)
{
    close(turns.file);
    turns.plain.destroy(self);
}

void backend_take_turns_if_asked(Backend *self)
{
    const char *path = getenv("WHIMGRAV_TURNS");
    if (!path || !*path)
        return;
    turns.file = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    if (turns.file < 0)
        whim_abort("cannot open %s, which WHIMGRAV_TURNS names: %s", path, strerror(errno));
    turns.plain = *self;
    self->begin_phase = begin_phase;
    self->run = run;
    self->sort = sort;
    self->select = select_in_turn;
    self->summarise = summarise_in_turn;
    self->gravity = gravity_in_turn;
    self->sum_lattice = sum_lattice_in_turn;
    self->pull_lattice = pull_lattice_in_turn;
    self->destroy = destroy;
}
