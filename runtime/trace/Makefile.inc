libruntime_la_SOURCES += \
    runtime/trace/profile.c runtime/trace/profile.h \
    runtime/trace/statistics.c runtime/trace/statistics.h \
    runtime/trace/trace_file.c runtime/trace/trace_file.h
