## whimgrav. libsim.la holds all of it but main and the solver, so that unit tests can link it.
noinst_LTLIBRARIES += libsim.la
libsim_la_CPPFLAGS = $(GRAVITY_CPPFLAGS) $(GSL_CFLAGS)
libsim_la_LIBADD = $(GSL_LIBS) -lm
libsim_la_SOURCES = \
    gravity/domain/balance.c gravity/domain/balance.h gravity/domain/result.h \
    gravity/domain/decomposition.c gravity/domain/decomposition.h gravity/domain/piece.c \
    gravity/domain/piece_output.c gravity/domain/piece_state.h gravity/domain/piece_stowage.c \
    gravity/domain/piece.h gravity/domain/slice.c gravity/domain/slice.h \
    gravity/sim/command_line.c gravity/sim/command_line.h gravity/sim/driver.c gravity/sim/driver.h \
    gravity/math/cosmology.c gravity/math/cosmology.h gravity/sim/output_times.c gravity/sim/output_times.h \
    gravity/io/text_file.c gravity/io/text_file.h gravity/sim/timeline.c gravity/sim/timeline.h \
    gravity/sim/energy_log.c gravity/sim/energy_log.h gravity/sim/leapfrog.c gravity/sim/leapfrog.h \
    gravity/sim/outputs.c gravity/sim/outputs.h gravity/sim/param_file.c gravity/sim/param_file.h \
    gravity/sim/param_table.c gravity/sim/param_table.h gravity/sim/params.c gravity/sim/params.h \
    gravity/sim/precision.c gravity/sim/precision.h \
    gravity/sim/checkpoint.c gravity/sim/checkpoint.h gravity/sim/restart.c gravity/sim/restart.h \
    gravity/sim/crew.c gravity/sim/crew.h gravity/sim/stowage.c gravity/sim/stowage.h \
    gravity/sim/param_lookup.c gravity/sim/run.h gravity/sim/stop.c gravity/sim/stop.h \
    gravity/sim/progress.c gravity/sim/progress.h gravity/sim/schedule.c gravity/sim/schedule.h \
    gravity/sim/settings.c gravity/sim/settings.h gravity/sim/system.c gravity/sim/system.h
libsim_la_SOURCES += \
    gravity/domain/gas_output.c gravity/domain/gas_output.h gravity/sim/gas_settings.c gravity/sim/gas_settings.h
include gravity/files.inc
include gravity/analysis.inc

bin_PROGRAMS += whimgrav
whimgrav_CPPFLAGS = $(GRAVITY_CPPFLAGS)
whimgrav_SOURCES = gravity/sim/main.c
whimgrav_LDADD = libsim.la libsolver.la libwhimbrel.la
