/* Square grids of pixels, by row from the top. */
#ifndef GRAVITY_IMAGE_PLANE_H
#define GRAVITY_IMAGE_PLANE_H

#include "image/view.h"

typedef struct {
    size_t side;
    float *values;
} Plane;

/* Zeroed. The caller frees the values. */
Plane plane_create(size_t side);

/* Fills in each pixel's mass, in units of the view's largest, and its number of particles. The bits are the
 * same for any number of threads. */
bool plane_project(const View *view, Plane masses, Plane counts, Failure *failure);

/* Spreads each pixel's mass over about `neighbours` particles. Spoils the counts. */
void plane_smooth(Plane masses, Plane counts, double neighbours);

/* The values at the ends of the colour scale. */
typedef struct {
    double low, high;
} Scale;

/* Up to the highest value, and down to the lowest or by `decades`. All 0 for an empty plane. */
Scale plane_scale(Plane plane, double decades);
/* In colours that follow the logarithm. */
bool plane_save_png(Plane plane, Scale scale, const char *path, Failure *failure);

#endif
