#include "ic/field.h"

#include "io/memory.h"
#include "math/random.h"

#include <complex.h>
#include <fftw3.h>

/* The transforms are in place, so a row of reals has room for this many complex numbers. */
static size_t row_length(const DisplacementField *field)
{
    return (size_t)field->side / 2 + 1;
}

static fftwf_complex *row_at(const DisplacementField *field, int axis, size_t x, size_t y)
{
    return (fftwf_complex *)field->components[axis] + (x * (size_t)field->side + y) * row_length(field);
}

/* A wave's part of the density contrast, with its phase at the first lattice point. */
static double complex draw_wave(const DisplacementField *field, const int cycles[3], int cycles2)
{
    /* The density is real, so opposite waves are conjugate. */
    int sign = (cycles[2] ? cycles[2] : cycles[1] ? cycles[1] : cycles[0]) < 0 ? -1 : 1;
    uint64_t name = 0;
    for (int axis = 0; axis < 3; axis++)
        name = name << 16 | (uint16_t)(sign * cycles[axis]);
    Random random = random_for(field->seed, name);
    double phase = 2 * M_PI * sign * next_uniform(&random);
    phase += M_PI * (cycles[0] + cycles[1] + cycles[2]) / field->side;
    double strength = field->fixes_amplitudes ? 1 : sqrt(-log(next_uniform(&random)));
    return field->rms_contrasts[cycles2] * strength * (cos(phase) + I * sin(phase));
}

static int cycles_at(int index, int side)
{
    return 2 * index < side ? index : index - side;
}

typedef struct {
    const DisplacementField *field;
    fftwf_plan along_x, across_x;
} Transform;

/* Waves of two points a cycle stay 0: no displacement of the lattice can stand for them. */
static void draw_and_transform(void *context, size_t y)
{
    const Transform *transform = context;
    const DisplacementField *field = transform->field;
    int side = field->side;
    for (int x = 0; x < side; x++)
        for (int z = 0; 2 * z < side; z++) {
            const int cycles[3] = {cycles_at(x, side), cycles_at((int)y, side), z};
            int cycles2 = cycles[0] * cycles[0] + cycles[1] * cycles[1] + z * z;
            if (cycles2 == 0 || 2 * x == side || 2 * (int)y == side)
                continue;
            /* The contrast is minus the divergence of the displacement. */
            double complex scaled = I * draw_wave(field, cycles, cycles2) / (2 * M_PI * cycles2);
            for (int axis = 0; axis < 3; axis++)
                row_at(field, axis, (size_t)x, y)[z] = (fftwf_complex)(cycles[axis] * scaled);
        }
    for (int axis = 0; axis < 3; axis++)
        fftwf_execute_dft(transform->along_x, row_at(field, axis, 0, y), row_at(field, axis, 0, y));
}

static void transform_plane(void *context, size_t x)
{
    const Transform *transform = context;
    for (int axis = 0; axis < 3; axis++) {
        fftwf_complex *plane = row_at(transform->field, axis, x, 0);
        fftwf_execute_dft_c2r(transform->across_x, plane, (float *)plane);
    }
}

void displacements_realise(DisplacementField *field)
{
    int side = field->side;
    int row = (int)row_length(field);
    for (int axis = 0; axis < 3; axis++)
        field->components[axis] = allocate((size_t)side * (size_t)side * (size_t)row, sizeof(fftwf_complex));
    /* Plans that were timed could differ between runs, and so could the bits. */
    constexpr unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;
    fftwf_complex *first = row_at(field, 0, 0, 0);
    Transform transform = {
        field,
        fftwf_plan_many_dft(1, &side, row, first, nullptr, side * row, 1, first, nullptr, side * row, 1,
                            FFTW_BACKWARD, flags),
        fftwf_plan_dft_c2r_2d(side, side, first, (float *)first, flags),
    };
    whim_parallel_for((size_t)side, draw_and_transform, &transform);
    whim_parallel_for((size_t)side, transform_plane, &transform);
    fftwf_destroy_plan(transform.along_x);
    fftwf_destroy_plan(transform.across_x);
}

void displacements_free(DisplacementField *field)
{
    for (int axis = 0; axis < 3; axis++)
        free(field->components[axis]);
}

void displacement_of(const DisplacementField *field, uint64_t id, double point[3], double displacement[3])
{
    uint64_t side = (uint64_t)field->side;
    const size_t place[3] = {id / side / side, id / side % side, id % side};
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = ((double)place[axis] + 0.5) / field->side - 0.5;
        displacement[axis] = ((const float *)row_at(field, axis, place[0], place[1]))[place[2]];
    }
}
