/* Converts the times of many stars' births between the age of the universe and the expansion factor. */
#ifndef GRAVITY_IO_AGES_H
#define GRAVITY_IO_AGES_H

#include "math/cosmology.h"

typedef struct Ages Ages;

/* Covers the universe up to `expansion`. NULL if no big bang leads there. */
Ages *ages_create(const Cosmology *cosmology, double expansion);
void ages_destroy(Ages *ages);

/* Both keep the sign, which marks black holes and winds. Several threads may call them. */
double age_at(const Ages *ages, double expansion);
double expansion_at(const Ages *ages, double age);

#endif
