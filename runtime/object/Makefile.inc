libruntime_la_SOURCES += \
    runtime/object/callback.c runtime/object/callback.h \
    runtime/object/collection.c runtime/object/collection.h \
    runtime/object/member.c runtime/object/member.h \
    runtime/object/pack.c \
    runtime/object/placement.c runtime/object/placement.h \
    runtime/object/send.c runtime/object/send.h

pkginclude_HEADERS += runtime/include/whimbrel/section.h runtime/include/whimbrel/checkpoint.h
