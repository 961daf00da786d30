/* For programs that test their own chares, usually under whimtest. whimbrel.h does not include it. */
#ifndef WHIMBREL_TEST_H
#define WHIMBREL_TEST_H

#include <whimbrel/job.h>

/* The status with which a driver says that its test cannot run here. */
enum { WHIM_TEST_SKIPPED = 77 };

/* Ends the job as whim_abort does if the condition is false, naming rank, file, line and expression. Any rank
 * and any thread. The condition is evaluated once, also under NDEBUG. */
#define WHIM_ASSERT(...) \
    ((__VA_ARGS__) ? (void)0 : whim_abort("%s:%d: assertion failed: %s", __FILE__, __LINE__, #__VA_ARGS__))

/* The same with a printf message, whose format is a literal and whose values are evaluated on failure. */
#define WHIM_ASSERTF(condition, format, ...)                                                          \
    ((condition) ? (void)0                                                                            \
                 : whim_abort("%s:%d: assertion failed: %s: " format, __FILE__, __LINE__, #condition, \
                              ##__VA_ARGS__))

#endif
