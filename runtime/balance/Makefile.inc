## Elements that move.
libruntime_la_SOURCES += \
    runtime/object/home.c runtime/object/home.h \
    runtime/object/migration.c runtime/object/migration.h \
    runtime/object/resident.c runtime/object/resident.h \
    runtime/object/shard.h
pkginclude_HEADERS += runtime/include/whimbrel/migration.h
