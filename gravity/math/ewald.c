/* The far lattice's depth is even in each part of the offset between two points. It is sampled on a grid of
 * Chebyshev nodes, and the polynomial through the samples is expanded in the coordinates of both points. */
#include "math/ewald.h"

#include <string.h>

/* The positive half of the nodes. Between them the samples hold to 1e-12. */
enum { SAMPLES = 16, NODES = 2 * SAMPLES, DEGREES = HIGHEST_DEGREE + 1 };

/* With this split, in 1 / box, what lies beyond these ranges is under 1e-14. */
#define SPLIT 2.5
#define SCREENED_RANGE 2.2
enum { FARTHEST_IMAGE = 3, HIGHEST_WAVE = 4 };

/* With all mass at a corner, degree 12 errs by 1e-4 of M / L^2, and each one more by 2.5 times less. A nearly
 * uniform box, whose forces are far smaller, errs by 1e-9 of it. */
int lattice_degree_for(double tolerance)
{
    int degree = 12 + (int)lround(log(1e-3 / tolerance) / log(2.5));
    return LESSER(GREATER(degree, 12), HIGHEST_DEGREE);
}

/* The nearest 27 images lose their whole 1 / r, which the tree supplies. */
static double screened_images(const double offset[3])
{
    double depth = 0;
    for (int x = -FARTHEST_IMAGE; x <= FARTHEST_IMAGE; x++) {
        for (int y = -FARTHEST_IMAGE; y <= FARTHEST_IMAGE; y++) {
            for (int z = -FARTHEST_IMAGE; z <= FARTHEST_IMAGE; z++) {
                double r = sqrt(pow(offset[0] + x, 2) + pow(offset[1] + y, 2) + pow(offset[2] + z, 2));
                if (x * x + y * y + z * z <= 3)
                    depth -= erf(SPLIT * r) / r;
                else if (r < SCREENED_RANGE)
                    depth += erfc(SPLIT * r) / r;
            }
        }
    }
    return depth;
}

/* In place of the wave of number zero stands the constant that gives the potential a mean of zero. */
static double waves(const double offset[3])
{
    double factor[3][HIGHEST_WAVE + 1], depth = 0;
    for (int axis = 0; axis < 3; axis++)
        for (int n = 0; n <= HIGHEST_WAVE; n++)
            factor[axis][n] =
                (n > 0 ? 2 : 1) * exp(-pow(M_PI * n / SPLIT, 2)) * cos(2 * M_PI * n * offset[axis]);
    for (int x = 0; x <= HIGHEST_WAVE; x++)
        for (int y = 0; y <= HIGHEST_WAVE; y++)
            for (int z = x + y > 0 ? 0 : 1; z <= HIGHEST_WAVE; z++)
                depth += factor[0][x] * factor[1][y] * factor[2][z] / (M_PI * (x * x + y * y + z * z));
    return depth - M_PI / (SPLIT * SPLIT);
}

typedef struct {
    int degree;
    double node[NODES];
    double analysis[NODES][NODES]; /* [degree][node]: from values at the nodes to coefficients */
    double depth[SAMPLES][SAMPLES][SAMPLES];
    /* Of the even polynomial in (x - y) / 2 that is 1 at one sample and 0 at the others: [i][j][sample] is
     * the coefficient of T_i(x) T_j(y). */
    double cardinal[DEGREES][DEGREES][SAMPLES];
} Tables;

static void place_nodes(Tables *tables)
{
    for (int node = 0; node < NODES; node++) {
        double angle = M_PI * (node + 0.5) / NODES;
        tables->node[node] = cos(angle);
        for (int n = 0; n < NODES; n++)
            tables->analysis[n][node] = (n > 0 ? 2.0 : 1.0) / NODES * cos(n * angle);
    }
}

static void sample_depths(Tables *tables, double width)
{
    double (*depth)[SAMPLES][SAMPLES] = tables->depth;
    for (int a = 0; a < SAMPLES; a++) {
        for (int b = 0; b <= a; b++) {
            for (int c = 0; c <= b; c++) {
                double offset[3] = {width * tables->node[a], width * tables->node[b],
                                    width * tables->node[c]};
                depth[a][b][c] = depth[a][c][b] = depth[b][a][c] = depth[b][c][a] = depth[c][a][b] =
                    depth[c][b][a] = screened_images(offset) + waves(offset);
            }
        }
    }
}

static void add_scaled(double to[SAMPLES], double scale, const double from[SAMPLES])
{
    for (int sample = 0; sample < SAMPLES; sample++)
        to[sample] += scale * from[sample];
}

static double dot(const double first[SAMPLES], const double second[SAMPLES])
{
    double sum = 0;
    for (int sample = 0; sample < SAMPLES; sample++)
        sum += first[sample] * second[sample];
    return sum;
}

static void expand_cardinals(Tables *tables)
{
    for (int x = 0; x < NODES; x++) {
        double by_y[DEGREES][SAMPLES] = {0};
        for (int y = 0; y < NODES; y++) {
            double angle = acos((tables->node[x] - tables->node[y]) / 2), values[SAMPLES] = {0};
            for (int n = 0; n < NODES; n += 2)
                add_scaled(values, 2 * cos(n * angle), tables->analysis[n]);
            for (int j = 0; j <= tables->degree; j++)
                add_scaled(by_y[j], tables->analysis[j][y], values);
        }
        for (int i = 0; i <= tables->degree; i++)
            for (int j = 0; j <= tables->degree; j++)
                add_scaled(tables->cardinal[i][j], tables->analysis[i][x], by_y[j]);
    }
}

/* The number of the term with degrees (i, j, 0). */
static int first_of_line(int degree, int i, int j)
{
    int rest = degree - i;
    return SERIES_TERMS(degree) - SERIES_TERMS(rest) + j * (rest + 1) - j * (j - 1) / 2;
}

typedef struct {
    Coupling *couplings;
    int counts[SERIES_TERMS(HIGHEST_DEGREE)];
} Matrix;

/* The samples of `line` are all that is left once the degrees in x and y are fixed, for term and moment. */
static void couple_lines(Matrix *matrix, const Tables *tables, const double line[SAMPLES], const int i[2],
                         const int j[2])
{
    int degree = tables->degree;
    for (int k = 0; i[0] + j[0] + k <= degree; k++) {
        int term = first_of_line(degree, i[0], j[0]) + k;
        for (int other = k % 2; i[1] + j[1] + other <= degree; other += 2) {
            Coupling *coupling = &matrix->couplings[matrix->counts[term]++ * SERIES_TERMS(degree) + term];
            coupling->weight = dot(line, tables->cardinal[k][other]);
            coupling->moment = (uint32_t)(first_of_line(degree, i[1], j[1]) + other);
        }
    }
}

static void couple_planes(Matrix *matrix, const Tables *tables, const int i[2])
{
    double plane[SAMPLES][SAMPLES] = {0};
    for (int a = 0; a < SAMPLES; a++)
        for (int b = 0; b < SAMPLES; b++)
            add_scaled(plane[b], tables->cardinal[i[0]][i[1]][a], tables->depth[a][b]);
    for (int j = 0; i[0] + j <= tables->degree; j++) {
        for (int other = j % 2; i[1] + other <= tables->degree; other += 2) {
            double line[SAMPLES] = {0};
            for (int b = 0; b < SAMPLES; b++)
                add_scaled(line, tables->cardinal[j][other][b], plane[b]);
            couple_lines(matrix, tables, line, i, (int[]){j, other});
        }
    }
}

void ewald_couplings(Coupling *couplings, int degree, double half_width)
{
    Tables tables = {.degree = degree};
    place_nodes(&tables);
    sample_depths(&tables, 2 * half_width);
    expand_cardinals(&tables);
    memset(couplings, 0, sizeof *couplings * COUPLINGS_PER_TERM(degree) * SERIES_TERMS(degree));
    Matrix matrix = {.couplings = couplings};
    for (int i = 0; i <= degree; i++)
        for (int other = i % 2; other <= degree; other += 2)
            couple_planes(&matrix, &tables, (int[]){i, other});
}
