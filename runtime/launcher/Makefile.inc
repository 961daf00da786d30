## whimrun shares only a few small files of base/ with the library, so it loads neither UCX nor CUDA.
bin_PROGRAMS += whimrun
whimrun_CPPFLAGS = $(RUNTIME_CPPFLAGS)
whimrun_LDADD = $(LIBEVENT_LIBS)
whimrun_SOURCES = runtime/base/byte_size.c runtime/base/cpus.c \
    runtime/launcher/agent.c runtime/launcher/agent.h \
    runtime/launcher/command.c runtime/launcher/command.h \
    runtime/launcher/descendants.c runtime/launcher/descendants.h \
    runtime/launcher/hostfile.c runtime/launcher/hostfile.h \
    runtime/launcher/hosts.c runtime/launcher/hosts.h \
    runtime/launcher/job.c runtime/launcher/job.h \
    runtime/launcher/main.c \
    runtime/launcher/options.c runtime/launcher/options.h \
    runtime/launcher/output.c runtime/launcher/output.h \
    runtime/launcher/remote_shell.c runtime/launcher/remote_shell.h \
    runtime/launcher/rendezvous.c runtime/launcher/rendezvous.h \
    runtime/launcher/require.h \
    runtime/launcher/signals.c runtime/launcher/signals.h \
    runtime/launcher/spawn.c runtime/launcher/spawn.h \
    runtime/launcher/tunnel.c runtime/launcher/tunnel.h
