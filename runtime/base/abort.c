#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#include <whimbrel/job.h>

/* The launcher sees the status and ends the other ranks. */
void whim_abort(const char *format, ...)
{
    static atomic_flag aborting = ATOMIC_FLAG_INIT;
    /* One cause often strikes every worker at once; only the first reports it. */
    if (atomic_flag_test_and_set_explicit(&aborting, memory_order_relaxed))
        for (;;)
            pause();

    char cause[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fflush(stdout);
    dprintf(STDERR_FILENO, "whimbrel: rank %d: %s\n", whim_rank(), cause);
    _exit(1); /* exit handlers would run beside workers that are still busy */
}
