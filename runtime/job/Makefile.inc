libruntime_la_SOURCES += \
    runtime/job/driver.c runtime/job/driver.h \
    runtime/job/job.c \
    runtime/job/lookout.c runtime/job/lookout.h \
    runtime/job/lost.c runtime/job/lost.h \
    runtime/job/report.c runtime/job/report.h \
    runtime/job/scheduler.c runtime/job/scheduler.h \
    runtime/job/stall.c runtime/job/stall.h \
    runtime/job/survey.c runtime/job/survey.h
