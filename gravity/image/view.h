/* Which particles a picture shows, and from where. */
#ifndef GRAVITY_IMAGE_VIEW_H
#define GRAVITY_IMAGE_VIEW_H

#include "io/snapshot.h"

typedef struct {
    const SnapshotSource *source;
    Span ids;
    int axes[3];      /* to the right, upwards, and along the line of sight */
    double centre[3]; /* NaN until chosen */
    double width;     /* 0 until chosen */
    double depth;
    double largest_mass;
} View;

/* Reads the particles to find the largest mass, and to choose what is left open. */
bool view_complete(View *view, Failure *failure);

#endif
