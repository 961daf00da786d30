/* The combinations of layout, transport and chaos seed to run. */
#ifndef WHIM_HARNESS_MATRIX_H
#define WHIM_HARNESS_MATRIX_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_RUNS = 1000000 };

typedef enum { PROCESSES, THREADS, TRANSPORT, CHAOS, AXIS_COUNT } AxisId;

/* Values are text, as whimrun takes them. */
typedef struct {
    char **values;
    size_t count;
} Axis;

typedef struct {
    Axis axes[AXIS_COUNT];
} Matrix;

/* One run. The transport of a single process is NULL, and so is the seed without chaos. */
typedef struct {
    const char *values[AXIS_COUNT];
} Setting;

#define NO_CHAOS "off"

/* The option that sets an axis, the same for whimtest and whimrun. */
const char *axis_option(AxisId axis);

/* Replaces an axis with a list such as "1,4-6". Returns NULL, or a complaint for the caller to free. */
char *matrix_set(Matrix *matrix, AxisId axis, const char *list);
void matrix_free(Matrix *matrix);

/* Returns the runs in order, for the caller to free, or NULL if they are over MOST_RUNS. They point into the
 * matrix. */
Setting *matrix_expand(const Matrix *matrix, size_t *count);

#endif
