libruntime_la_SOURCES += \
    runtime/inbox/inbox.c runtime/inbox/inbox.h \
    runtime/inbox/join.c runtime/inbox/join.h \
    runtime/inbox/packing.c \
    runtime/inbox/roster.c runtime/inbox/roster.h
