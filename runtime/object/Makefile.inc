libruntime_la_SOURCES += \
    runtime/object/callback.c runtime/object/callback.h \
    runtime/object/collection.c runtime/object/collection.h \
    runtime/object/creation.c runtime/object/creation.h \
    runtime/object/member.c runtime/object/member.h \
    runtime/object/pack.c runtime/object/pack.h \
    runtime/object/placement.c runtime/object/placement.h \
    runtime/object/send.c runtime/object/send.h \
    runtime/object/shard.c runtime/object/shard.h \
    runtime/object/sparse.c runtime/object/sparse.h \
    runtime/object/steward.c runtime/object/steward.h

libruntime_la_SOURCES += \
    runtime/checkpoint/catalogue.c runtime/checkpoint/catalogue.h \
    runtime/checkpoint/directory.c runtime/checkpoint/directory.h \
    runtime/checkpoint/file.c runtime/checkpoint/file.h \
    runtime/checkpoint/manifest.c runtime/checkpoint/manifest.h \
    runtime/checkpoint/restore.c \
    runtime/checkpoint/save.c \
    runtime/checkpoint/stage.c runtime/checkpoint/stage.h \
    runtime/checkpoint/status.c runtime/checkpoint/status.h
libruntime_la_CPPFLAGS += $(XXHASH_CFLAGS)
libruntime_la_LIBADD += $(XXHASH_LIBS)

pkginclude_HEADERS += \
    runtime/include/whimbrel/array.h \
    runtime/include/whimbrel/checkpoint.h \
    runtime/include/whimbrel/section.h
