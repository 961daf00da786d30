libruntime_la_SOURCES += \
    runtime/gpu/batch.c runtime/gpu/batch.h \
    runtime/gpu/batcher.c runtime/gpu/batcher.h \
    runtime/gpu/blocks.c \
    runtime/gpu/budget.c runtime/gpu/budget.h \
    runtime/gpu/bundle.c runtime/gpu/bundle.h \
    runtime/gpu/cards.c runtime/gpu/cards.h \
    runtime/gpu/command_line.c \
    runtime/gpu/completion.c runtime/gpu/completion.h \
    runtime/gpu/courier.c runtime/gpu/courier.h \
    runtime/gpu/device.c runtime/gpu/device.h \
    runtime/gpu/driver.h \
    runtime/gpu/fault.c runtime/gpu/fault.h \
    runtime/gpu/fence.c runtime/gpu/fence.h \
    runtime/gpu/journal.c runtime/gpu/journal.h \
    runtime/gpu/kernels.c runtime/gpu/kernels.h \
    runtime/gpu/landing.c runtime/gpu/landing.h \
    runtime/gpu/packing.c \
    runtime/gpu/parcel.c runtime/gpu/parcel.h \
    runtime/gpu/payload.c \
    runtime/gpu/pool.c runtime/gpu/pool.h \
    runtime/gpu/size_class.h \
    runtime/gpu/stream.c runtime/gpu/stream.h \
    runtime/gpu/watchdog.c runtime/gpu/watchdog.h

if WITH_CUDA
libruntime_la_SOURCES += runtime/gpu/cuda_driver.c
libruntime_la_CPPFLAGS += $(CUDA_CPPFLAGS)
libruntime_la_LIBADD += $(CUDA_LIBS)
else
libruntime_la_SOURCES += runtime/gpu/no_driver.c
endif
