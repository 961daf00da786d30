## whimgrav's file formats, initial conditions and tools.
libsim_la_CPPFLAGS += $(FFTW_CFLAGS) $(PNG_CFLAGS)
libsim_la_LIBADD += $(FFTW_LIBS) $(PNG_LIBS)
libsim_la_SOURCES += \
    gravity/ic/field.c gravity/ic/field.h gravity/ic/galaxy.c gravity/ic/galaxy.h gravity/ic/generator.c \
    gravity/ic/generator.h gravity/ic/ic.c gravity/ic/merger.c gravity/ic/plummer.c gravity/ic/random.h \
    gravity/ic/spectrum.c gravity/ic/spectrum.h gravity/ic/uniform.c gravity/ic/zeldovich.c \
    gravity/io/frame.c gravity/io/frame.h \
    gravity/io/array.c gravity/io/array.h gravity/io/bytes.h gravity/io/chunks.c gravity/io/chunks.h \
    gravity/io/decimal.c gravity/io/decimal.h gravity/io/failure.c gravity/io/failure.h \
    gravity/io/file.c gravity/io/file.h gravity/io/format.h gravity/io/header.c gravity/io/header.h \
    gravity/io/memory.h gravity/io/record.c gravity/io/record.h gravity/io/snapshot.c gravity/io/snapshot.h \
    gravity/io/tipsy.c gravity/io/units.c gravity/io/units.h \
    gravity/tools/census.c gravity/tools/census.h gravity/tools/destination.c gravity/tools/destination.h \
    gravity/tools/info.c \
    gravity/tools/options.c gravity/tools/options.h gravity/tools/tools.c gravity/tools/tools.h
