## The links to the launchers behind bootstrap.c.
LAUNCHER_LINKS = runtime/net/link.h runtime/net/link_pmix.c runtime/net/link_whimrun.c
libruntime_la_SOURCES += $(LAUNCHER_LINKS)
libruntime_la_LIBADD += $(PMIX_LIBS)

libruntime_la_LIBADD += $(HWLOC_LIBS)
libruntime_la_SOURCES += \
    runtime/net/bootstrap.c runtime/net/bootstrap.h \
    runtime/net/fabric.c runtime/net/fabric.h \
    runtime/net/handshake.c runtime/net/handshake.h \
    runtime/net/host.c runtime/net/host.h \
    runtime/net/lane.c runtime/net/lane.h \
    runtime/net/loan.c runtime/net/loan.h \
    runtime/net/orphans.c runtime/net/orphans.h \
    runtime/net/packet.c runtime/net/packet.h \
    runtime/net/peer.h \
    runtime/net/piece.c runtime/net/piece.h \
    runtime/net/pin_plan.c runtime/net/pin_plan.h \
    runtime/net/pinning.c runtime/net/pinning.h \
    runtime/net/port.c runtime/net/port.h \
    runtime/net/port_receive.c \
    runtime/net/port_send.c \
    runtime/net/transports.c runtime/net/transports.h \
    runtime/net/ucx.h
