## whimtest does not link the library, so in a build tree too it is a plain program beside whimrun.
bin_PROGRAMS += whimtest
whimtest_CPPFLAGS = $(RUNTIME_CPPFLAGS) $(LIBXML_CFLAGS)
whimtest_LDADD = $(LIBEVENT_LIBS) $(LIBXML_LIBS)
whimtest_SOURCES = \
    runtime/base/clock.c \
    runtime/harness/capture.c runtime/harness/capture.h \
    runtime/harness/commands.c runtime/harness/commands.h \
    runtime/harness/compare.c runtime/harness/compare.h \
    runtime/harness/junit.c runtime/harness/junit.h \
    runtime/harness/main.c \
    runtime/harness/matrix.c runtime/harness/matrix.h \
    runtime/harness/options.c runtime/harness/options.h \
    runtime/harness/programs.c runtime/harness/programs.h \
    runtime/harness/result.c runtime/harness/result.h \
    runtime/harness/run.c runtime/harness/run.h \
    runtime/harness/tap.c runtime/harness/tap.h \
    runtime/harness/text.c runtime/harness/text.h \
    runtime/harness/watcher.c runtime/harness/watcher.h \
    runtime/launcher/command.c \
    runtime/launcher/descendants.c \
    runtime/launcher/signals.c
