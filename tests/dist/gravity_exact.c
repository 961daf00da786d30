/*
 * The direct sum that whimgrav is judged by, in double precision and sharing no code with it.
 * gravity_exact.py compiles this for the CPU, or through CuPy for a GPU.
 */
#ifdef __CUDACC_RTC__
#define HELPER __device__ static
#else
#include <math.h>
#define HELPER static inline
#endif

typedef long long Index;

/* The mass within u softening lengths of the centre of a cubic spline that ends at u = 2. */
HELPER double enclosed(double u)
{
    double u3 = u * u * u;
    double inner = u3 * (4.0 / 3 + u * u * (-6.0 / 5 + u / 2));
    double outer = -1.0 / 15 + u3 * (8.0 / 3 + u * (-3 + u * (6.0 / 5 - u * (1.0 / 6))));
    return u < 1 ? inner : u < 2 ? outer : 1;
}

/* Its potential there, as a share of a point's. */
HELPER double depth(double u)
{
    double u2 = u * u;
    double inner = u * (7.0 / 5 + u2 * (-2.0 / 3 + u2 * (3.0 / 10 - u * (1.0 / 10))));
    double outer = -1.0 / 15 + u * (8.0 / 5 + u2 * (-4.0 / 3 + u * (1 + u * (-3.0 / 10 + u * (1.0 / 30)))));
    return u < 1 ? inner : u < 2 ? outer : 1;
}

/* The table has five rows of `count`. The sum is the acceleration and potential from sources first to end. */
HELPER void sum_over(const double *table, Index count, Index first, Index end, Index target, double *sum)
{
    const double *x = table, *y = x + count, *z = y + count, *mass = z + count, *soft = mass + count;
    double ax = 0, ay = 0, az = 0, phi = 0;
#pragma omp simd reduction(+ : ax, ay, az, phi)
    for (Index i = first; i < end; i++) {
        double dx = x[i] - x[target], dy = y[i] - y[target], dz = z[i] - z[target];
        double r = sqrt(dx * dx + dy * dy + dz * dz);
        double inverse = r > 0 ? 1 / r : 0;
        double u = 2 * r / (soft[i] + soft[target]);
        double pull = mass[i] * enclosed(u) * inverse * inverse * inverse;
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
        phi -= mass[i] * depth(u) * inverse;
    }
    sum[0] = ax;
    sum[1] = ay;
    sum[2] = az;
    sum[3] = phi;
}

#ifdef __CUDACC_RTC__
/* Each row of blocks takes a slice of the sources, and the caller adds the slices' sums. */
extern "C" __global__ void sum_slices(const double *table, Index count, const Index *targets, Index wanted,
                                      double *sums)
{
    Index row = (Index)blockIdx.x * blockDim.x + threadIdx.x, slice = blockIdx.y;
    if (row < wanted)
        sum_over(table, count, count * slice / gridDim.y, count * (slice + 1) / gridDim.y, targets[row],
                 sums + 4 * (slice * wanted + row));
}
#else
/* The same for point masses, in half the time. Returns how many were too near to count as points. */
static Index sum_over_points(const double *table, Index count, Index first, Index end, Index target,
                             double *sum)
{
    const double *x = table, *y = x + count, *z = y + count, *mass = z + count, *soft = mass + count;
    double ax = 0, ay = 0, az = 0, phi = 0;
    Index too_near = 0;
#pragma omp simd reduction(+ : ax, ay, az, phi, too_near)
    for (Index i = first; i < end; i++) {
        double dx = x[i] - x[target], dy = y[i] - y[target], dz = z[i] - z[target];
        double r = sqrt(dx * dx + dy * dy + dz * dz), inverse = 1 / r;
        double pull = mass[i] * inverse * inverse * inverse;
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
        phi -= mass[i] * inverse;
        too_near += r <= soft[i] + soft[target];
    }
    sum[0] = ax;
    sum[1] = ay;
    sum[2] = az;
    sum[3] = phi;
    return too_near;
}

void sum_all(const double *table, Index count, const Index *targets, Index wanted, double *sums)
{
    enum { BLOCK = 128 };
    for (Index row = 0; row < wanted; row++) {
        double *sum = sums + 4 * row, part[4];
        sum[0] = sum[1] = sum[2] = sum[3] = 0;
        for (Index first = 0; first < count; first += BLOCK) {
            Index end = first + BLOCK < count ? first + BLOCK : count;
            if (sum_over_points(table, count, first, end, targets[row], part))
                sum_over(table, count, first, end, targets[row], part);
            for (int i = 0; i < 4; i++)
                sum[i] += part[i];
        }
    }
}

/* The short-range half of an Ewald sum in a unit box: nearest images, less the pull of a Gaussian cloud. */
void sum_screened(const double *table, Index count, const Index *targets, Index wanted, double *sums)
{
    const double split = 10, peak = split * M_2_SQRTPI; /* as in gravity_ewald.py */
    const double *mass = table + 3 * count, *soft = mass + count;
    for (Index row = 0; row < wanted; row++) {
        double *sum = sums + 4 * row;
        sum[0] = sum[1] = sum[2] = sum[3] = 0;
        for (Index i = 0, target = targets[row]; i < count; i++) {
            double d[3];
            for (int axis = 0; axis < 3; axis++) {
                d[axis] = table[axis * count + i] - table[axis * count + target];
                d[axis] -= rint(d[axis]);
            }
            double r = sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
            if (r == 0)
                sum[3] += mass[i] * peak;
            if (r == 0 || r > 0.5)
                continue;
            double u = 2 * r / (soft[i] + soft[target]), cloud = erf(split * r);
            double pull = (enclosed(u) - cloud + peak * r * exp(-split * split * r * r)) / (r * r * r);
            for (int axis = 0; axis < 3; axis++)
                sum[axis] += mass[i] * pull * d[axis];
            sum[3] -= mass[i] * (depth(u) - cloud) / r;
        }
    }
}
#endif
