/* The test device's engine: queues of work, and the threads that run them. */
#ifndef TESTS_GPU_TIMELINE_H
#define TESTS_GPU_TIMELINE_H

#include <stddef.h>
#include <stdint.h>

typedef struct Timeline Timeline;

/* The moment when a timeline has run `position` tasks. A zeroed mark has always passed. */
typedef struct {
    Timeline *timeline;
    uint64_t position;
} Mark;

void timelines_start(uint64_t seed);
/* Frees every timeline; until then marks stay valid. */
void timelines_stop(void);
/* No task starts after this, and waits return. */
void timelines_fault(void);
bool timelines_have_faulted(void);

Timeline *timeline_create(void);
/* Queues `run`, if any, with a copy of the arguments. It starts once `after` has passed. */
void timeline_add(Timeline *timeline, Mark after, void (*run)(const void *arguments), const void *arguments,
                  size_t size);
Mark timeline_end(Timeline *timeline);

bool mark_has_passed(Mark mark);
void mark_wait(Mark mark);

#endif
