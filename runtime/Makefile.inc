## libruntime.la holds the code, so that unit tests can link the symbols that libwhimbrel.la hides.
noinst_LTLIBRARIES += libruntime.la
libruntime_la_CPPFLAGS = $(RUNTIME_CPPFLAGS) $(JANSSON_CFLAGS)
libruntime_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-semantic-interposition -fno-plt
libruntime_la_LIBADD = $(UCX_LIBS) $(LIBEVENT_LIBS) $(JANSSON_LIBS) -lm
libruntime_la_SOURCES = \
    runtime/core/abort.c \
    runtime/core/buffer.c runtime/core/buffer.h \
    runtime/core/byte_size.c runtime/core/byte_size.h \
    runtime/core/chaos.c runtime/core/chaos.h \
    runtime/core/clock.c runtime/core/clock.h \
    runtime/core/congestion.c runtime/core/congestion.h \
    runtime/core/delay.c runtime/core/delay.h \
    runtime/core/external.c runtime/core/external.h \
    runtime/core/flow.c runtime/core/flow.h \
    runtime/core/future.c runtime/core/future.h \
    runtime/core/hash.h \
    runtime/core/hooks.h \
    runtime/core/idle.c \
    runtime/core/job.c \
    runtime/core/layout.c runtime/core/layout.h \
    runtime/core/lookout.c runtime/core/lookout.h \
    runtime/core/lost.c runtime/core/lost.h \
    runtime/core/mailbox.c runtime/core/mailbox.h \
    runtime/core/memory.c runtime/core/memory.h \
    runtime/core/message.c runtime/core/message.h \
    runtime/core/nap.c runtime/core/nap.h \
    runtime/core/options.c runtime/core/options.h \
    runtime/core/parallel.c runtime/core/parallel.h \
    runtime/core/queue.c runtime/core/queue.h \
    runtime/core/registry.c runtime/core/registry.h \
    runtime/core/scheduler.c runtime/core/scheduler.h \
    runtime/core/sleeper.c runtime/core/sleeper.h \
    runtime/core/spin.h \
    runtime/core/stall.c runtime/core/stall.h \
    runtime/core/survey.c runtime/core/survey.h \
    runtime/core/table.c runtime/core/table.h \
    runtime/core/timer.c \
    runtime/core/transports.c runtime/core/transports.h \
    runtime/core/worker.c runtime/core/worker.h

libruntime_la_SOURCES += \
    runtime/spawn/lifeline.c runtime/spawn/lifeline.h \
    runtime/spawn/seed_queue.c runtime/spawn/seed_queue.h \
    runtime/spawn/seeds.c runtime/spawn/seeds.h \
    runtime/spawn/spawned.c runtime/spawn/spawned.h \
    runtime/spawn/state.h

libruntime_la_SOURCES += \
    runtime/trace/profile.c runtime/trace/profile.h \
    runtime/trace/report.c runtime/trace/report.h \
    runtime/trace/statistics.c runtime/trace/statistics.h \
    runtime/trace/trace_file.c runtime/trace/trace_file.h

lib_LTLIBRARIES += libwhimbrel.la
libwhimbrel_la_SOURCES =
libwhimbrel_la_LIBADD = libruntime.la
libwhimbrel_la_LDFLAGS = -version-info 0:0:0 -no-undefined

pkgconfig_DATA = runtime/whimbrel.pc
include_HEADERS = runtime/include/whimbrel.h
pkginclude_HEADERS = \
    runtime/include/whimbrel/base.h \
    runtime/include/whimbrel/batch.h \
    runtime/include/whimbrel/callback.h \
    runtime/include/whimbrel/chare.h \
    runtime/include/whimbrel/event.h \
    runtime/include/whimbrel/gpu.h \
    runtime/include/whimbrel/job.h \
    runtime/include/whimbrel/message.h \
    runtime/include/whimbrel/pack.h \
    runtime/include/whimbrel/reduction.h \
    runtime/include/whimbrel/spawn.h
