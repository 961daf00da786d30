libruntime_la_SOURCES += \
    runtime/object/callback.c runtime/object/callback.h \
    runtime/object/collection.c runtime/object/collection.h \
    runtime/object/creation.c runtime/object/creation.h \
    runtime/object/future.c runtime/object/future.h \
    runtime/object/grid.c \
    runtime/object/home.c runtime/object/home.h \
    runtime/object/member.c runtime/object/member.h \
    runtime/object/meter.c runtime/object/meter.h \
    runtime/object/migration.c runtime/object/migration.h \
    runtime/object/pack.c runtime/object/pack.h \
    runtime/object/placement.c runtime/object/placement.h \
    runtime/object/relay.c runtime/object/relay.h \
    runtime/object/resident.c runtime/object/resident.h \
    runtime/object/route.h \
    runtime/object/send.c runtime/object/send.h \
    runtime/object/shard.c runtime/object/shard.h \
    runtime/object/sparse.c runtime/object/sparse.h \
    runtime/object/steward.c runtime/object/steward.h
