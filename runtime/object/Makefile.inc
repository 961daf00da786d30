libruntime_la_SOURCES += \
    runtime/object/callback.c runtime/object/callback.h \
    runtime/object/collection.c runtime/object/collection.h \
    runtime/object/creation.c runtime/object/creation.h \
    runtime/object/member.c runtime/object/member.h \
    runtime/object/pack.c \
    runtime/object/placement.c runtime/object/placement.h \
    runtime/object/send.c runtime/object/send.h \
    runtime/object/shard.c runtime/object/shard.h \
    runtime/object/sparse.c runtime/object/sparse.h \
    runtime/object/steward.c runtime/object/steward.h

pkginclude_HEADERS += \
    runtime/include/whimbrel/array.h \
    runtime/include/whimbrel/checkpoint.h \
    runtime/include/whimbrel/section.h
