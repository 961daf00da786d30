libruntime_la_SOURCES += \
    runtime/spawn/lifeline.c runtime/spawn/lifeline.h \
    runtime/spawn/seeds.c runtime/spawn/seeds.h \
    runtime/spawn/spawned.c runtime/spawn/spawned.h
