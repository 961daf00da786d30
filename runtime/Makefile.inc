## libruntime.la holds the code, so that unit tests can link the symbols that libwhimbrel.la hides.
noinst_LTLIBRARIES += libruntime.la
libruntime_la_CPPFLAGS = $(RUNTIME_CPPFLAGS)
libruntime_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libruntime_la_LIBADD = $(UCX_LIBS) $(LIBEVENT_LIBS) -lm
libruntime_la_SOURCES = \
    runtime/net/bootstrap.c runtime/net/bootstrap.h runtime/net/control.h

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
    runtime/include/whimbrel/gpu.h \
    runtime/include/whimbrel/job.h \
    runtime/include/whimbrel/message.h \
    runtime/include/whimbrel/pack.h \
    runtime/include/whimbrel/reduction.h
