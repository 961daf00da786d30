/* Today's linear power spectrum of matter, with k in h/Mpc and P in (Mpc/h)^3. */
#ifndef GRAVITY_IC_SPECTRUM_H
#define GRAVITY_IC_SPECTRUM_H

#include "io/failure.h"
#include "io/frame.h"

#include <stddef.h>

typedef struct {
    double wavenumber, power;
} SpectrumRow;

/* The caller frees the rows, even after a failure. */
typedef struct {
    SpectrumRow *rows; /* two or more, by ascending wavenumber */
    size_t count, room;
} Spectrum;

bool spectrum_read(Spectrum *spectrum, const char *path, Failure *failure);
/* Eisenstein and Hu's (1998) fit without acoustic oscillations, at no particular amplitude. */
Spectrum spectrum_fitted(const Frame *frame, double spectral_index);

/* A power law between rows. */
double spectrum_power(const Spectrum *spectrum, double wavenumber);
/* The rms density contrast in spheres of 8 Mpc/h, from the wavenumbers of the table. */
double spectrum_sigma8(const Spectrum *spectrum);

#endif
