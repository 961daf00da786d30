libruntime_la_SOURCES += \
    runtime/balance/balancer.c runtime/balance/balancer.h \
    runtime/balance/scales.c runtime/balance/scales.h \
    runtime/balance/strategies.c
