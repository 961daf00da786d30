libruntime_la_SOURCES += \
    runtime/collective/broadcast.c runtime/collective/broadcast.h \
    runtime/collective/contribution.c runtime/collective/contribution.h \
    runtime/collective/partial.c runtime/collective/partial.h \
    runtime/collective/quiescence.c runtime/collective/quiescence.h \
    runtime/collective/reducers.c \
    runtime/collective/reduction.c runtime/collective/reduction.h \
    runtime/collective/section.c runtime/collective/section.h \
    runtime/collective/tree.h
