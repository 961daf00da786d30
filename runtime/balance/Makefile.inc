## Grids, elements that move, and the balancing of their load.
libruntime_la_SOURCES += \
    runtime/balance/balancer.c runtime/balance/balancer.h \
    runtime/balance/scales.c runtime/balance/scales.h \
    runtime/balance/strategies.c \
    runtime/object/grid.c \
    runtime/object/home.c runtime/object/home.h \
    runtime/object/meter.c runtime/object/meter.h \
    runtime/object/migration.c runtime/object/migration.h \
    runtime/object/relay.c runtime/object/relay.h \
    runtime/object/resident.c runtime/object/resident.h \
    runtime/object/route.h
pkginclude_HEADERS += \
    runtime/include/whimbrel/balance.h \
    runtime/include/whimbrel/grid.h \
    runtime/include/whimbrel/migration.h

noinst_PROGRAMS += examples/jacobi
examples_jacobi_LDADD = libwhimbrel.la
