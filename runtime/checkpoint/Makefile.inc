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
