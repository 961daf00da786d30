## Densities and halos, on the driver's side. The engine's side is in solver.inc.
libsim_la_SOURCES += \
    gravity/domain/notes.c gravity/domain/notes.h gravity/halos/catalogue.c gravity/halos/catalogue.h \
    gravity/halos/tables.c gravity/halos/tables.h gravity/sim/analysis.c gravity/sim/analysis.h \
    gravity/tools/halos.c
