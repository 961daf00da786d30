libruntime_la_SOURCES += \
    runtime/core/chaos.c runtime/core/chaos.h \
    runtime/core/congestion.c runtime/core/congestion.h \
    runtime/core/delay.c runtime/core/delay.h \
    runtime/core/external.c runtime/core/external.h \
    runtime/core/flow.c runtime/core/flow.h \
    runtime/core/hooks.h \
    runtime/core/idle.c \
    runtime/core/mailbox.c runtime/core/mailbox.h \
    runtime/core/parallel.c runtime/core/parallel.h \
    runtime/core/seed_queue.c runtime/core/seed_queue.h \
    runtime/core/sleeper.c runtime/core/sleeper.h \
    runtime/core/stall_notes.c runtime/core/stall_notes.h \
    runtime/core/timer.c \
    runtime/core/worker.c runtime/core/worker.h
