libruntime_la_SOURCES += \
    runtime/base/abort.c \
    runtime/base/buffer.c runtime/base/buffer.h \
    runtime/base/byte_size.c runtime/base/byte_size.h \
    runtime/base/clock.c runtime/base/clock.h \
    runtime/base/control.h \
    runtime/base/cpus.c runtime/base/cpus.h \
    runtime/base/descriptors.h \
    runtime/base/hash.h \
    runtime/base/layout.c runtime/base/layout.h \
    runtime/base/memory.c runtime/base/memory.h \
    runtime/base/message.c runtime/base/message.h \
    runtime/base/nap.c runtime/base/nap.h \
    runtime/base/options.c runtime/base/options.h \
    runtime/base/queue.c runtime/base/queue.h \
    runtime/base/registry.c runtime/base/registry.h \
    runtime/base/spin.h \
    runtime/base/table.c runtime/base/table.h
