## whimgrav's file formats, initial conditions and tools.
libsim_la_CPPFLAGS += $(FFTW_CFLAGS) $(PNG_CFLAGS)
libsim_la_LIBADD += $(FFTW_LIBS) $(PNG_LIBS)
libsim_la_SOURCES += \
    gravity/ic/field.c gravity/ic/field.h gravity/ic/galaxy.c gravity/ic/galaxy.h gravity/ic/generator.c \
    gravity/ic/generator.h gravity/ic/ic.c gravity/ic/merger.c gravity/ic/plummer.c gravity/math/random.h \
    gravity/ic/spectrum.c gravity/ic/spectrum.h gravity/ic/uniform.c gravity/ic/zeldovich.c \
    gravity/ic/blast.c gravity/ic/collapse.c gravity/ic/gas.h gravity/ic/tube.c \
    gravity/image/paint.c gravity/image/plane.h gravity/image/project.c gravity/image/smooth.c \
    gravity/image/view.c gravity/image/view.h \
    gravity/io/ages.c gravity/io/ages.h gravity/io/column.c gravity/io/column.h gravity/io/draft.c \
    gravity/io/finisher.c gravity/io/finisher.h \
    gravity/io/frame.c gravity/io/frame.h gravity/io/gadget.c gravity/io/gadget.h gravity/io/gadget_frame.c \
    gravity/io/gadget_groups.c gravity/io/gadget_read.c gravity/io/gadget_write.c gravity/io/nchilada.c \
    gravity/sim/agreement.c gravity/sim/agreement.h gravity/tools/convert.c gravity/tools/image.c \
    gravity/io/array.c gravity/io/array.h gravity/io/bytes.h gravity/io/chunks.c gravity/io/chunks.h \
    gravity/io/decimal.c gravity/io/decimal.h gravity/io/failure.c gravity/io/failure.h \
    gravity/io/file.c gravity/io/file.h gravity/io/format.h gravity/io/header.c gravity/io/header.h \
    gravity/io/memory.h gravity/io/record.c gravity/io/record.h gravity/io/snapshot.c gravity/io/snapshot.h \
    gravity/io/tipsy.c gravity/io/units.c gravity/io/units.h \
    gravity/tools/census.c gravity/tools/census.h gravity/tools/destination.c gravity/tools/destination.h \
    gravity/tools/info.c \
    gravity/tools/options.c gravity/tools/options.h gravity/tools/tools.c gravity/tools/tools.h

## whimgrav opens this only when it meets an HDF5 file.
lib_LTLIBRARIES += libwhimgrav-hdf5.la
libwhimgrav_hdf5_la_CPPFLAGS = $(GRAVITY_CPPFLAGS) $(HDF5_CFLAGS)
libwhimgrav_hdf5_la_LDFLAGS = -module -avoid-version
libwhimgrav_hdf5_la_LIBADD = $(HDF5_LIBS)
libwhimgrav_hdf5_la_SOURCES = gravity/io/hdf5_module.c gravity/io/hdf5_module.h
EXTRA_whimgrav_DEPENDENCIES = libwhimgrav-hdf5.la
