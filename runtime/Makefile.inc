## libruntime.la holds the code, so that unit tests can link the symbols that libwhimbrel.la hides.
noinst_LTLIBRARIES += libruntime.la
libruntime_la_CPPFLAGS = $(RUNTIME_CPPFLAGS) $(JANSSON_CFLAGS)
libruntime_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-semantic-interposition -fno-plt
libruntime_la_LIBADD = $(UCX_LIBS) $(LIBEVENT_LIBS) $(JANSSON_LIBS) -lm
libruntime_la_SOURCES =

include runtime/base/Makefile.inc
include runtime/net/Makefile.inc
include runtime/trace/Makefile.inc
include runtime/core/Makefile.inc
include runtime/object/Makefile.inc
include runtime/collective/Makefile.inc
include runtime/inbox/Makefile.inc
include runtime/spawn/Makefile.inc
include runtime/balance/Makefile.inc
include runtime/gpu/Makefile.inc
include runtime/checkpoint/Makefile.inc
include runtime/job/Makefile.inc

lib_LTLIBRARIES += libwhimbrel.la
libwhimbrel_la_SOURCES =
libwhimbrel_la_LIBADD = libruntime.la
libwhimbrel_la_LDFLAGS = -version-info 0:0:0 -no-undefined

pkgconfig_DATA = runtime/whimbrel.pc
include_HEADERS = runtime/include/whimbrel.h
pkginclude_HEADERS = \
    runtime/include/whimbrel/array.h \
    runtime/include/whimbrel/balance.h \
    runtime/include/whimbrel/base.h \
    runtime/include/whimbrel/batch.h \
    runtime/include/whimbrel/callback.h \
    runtime/include/whimbrel/chare.h \
    runtime/include/whimbrel/checkpoint.h \
    runtime/include/whimbrel/event.h \
    runtime/include/whimbrel/gpu.h \
    runtime/include/whimbrel/grid.h \
    runtime/include/whimbrel/inbox.h \
    runtime/include/whimbrel/job.h \
    runtime/include/whimbrel/kernel.h \
    runtime/include/whimbrel/language.h \
    runtime/include/whimbrel/launch.cuh \
    runtime/include/whimbrel/message.h \
    runtime/include/whimbrel/migration.h \
    runtime/include/whimbrel/pack.h \
    runtime/include/whimbrel/payload.h \
    runtime/include/whimbrel/reduction.h \
    runtime/include/whimbrel/section.h \
    runtime/include/whimbrel/spawn.h \
    runtime/include/whimbrel/test.h
