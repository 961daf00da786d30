## The links to the launchers behind bootstrap.c.
LAUNCHER_LINKS = runtime/net/link.h runtime/net/link_pmix.c runtime/net/link_whimrun.c
libruntime_la_SOURCES += $(LAUNCHER_LINKS)
libruntime_la_LIBADD += $(PMIX_LIBS)

libruntime_la_SOURCES += \
    runtime/net/bootstrap.c runtime/net/bootstrap.h \
    runtime/net/control.h \
    runtime/net/fabric.c runtime/net/fabric.h \
    runtime/net/handshake.c runtime/net/handshake.h \
    runtime/net/packet.c runtime/net/packet.h \
    runtime/net/port.c runtime/net/port.h \
    runtime/net/ucx.h
