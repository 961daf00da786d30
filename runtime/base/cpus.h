/* Affinity masks and the values of WHIM_PIN, for the ranks and for whimrun. */
#ifndef WHIM_BASE_CPUS_H
#define WHIM_BASE_CPUS_H

#include <sched.h>
#include <stdint.h>

/* As long as the host needs, which may be more than one cpu_set_t. */
typedef struct {
    cpu_set_t *bits;
    size_t size; /* in bytes */
} CpuMask;

/* The caller frees `bits`. On failure they are NULL, and errno says why. */
CpuMask cpu_mask_of_thread(void);

typedef enum { PIN_AUTO, PIN_NONE, PIN_CORES, PIN_LIST, PIN_INVALID } PinMode;
#define PIN_CHOICES "auto, none, cores or a list of CPUs such as 0-3,8"

PinMode pin_mode(const char *text);

enum { CPU_LIST_ENDED = -1, CPU_LIST_INVALID = -2 };

/* The CPU at a position, counted from 0, in a list of FIRST[-LAST[:STRIDE[.RUN]]] with commas between. */
int cpu_list_at(const char *list, int64_t position);

#endif
