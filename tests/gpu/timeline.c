#include "timeline.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>
#include <whimbrel.h>

enum { THREADS = 2 };

typedef struct Task {
    STAILQ_ENTRY(Task) link;
    Mark after;
    void (*run)(const void *arguments);
    max_align_t arguments[];
} Task;

struct Timeline {
    Timeline *next;
    STAILQ_HEAD(, Task) tasks;
    uint64_t added, finished;
    bool running;
};

static struct {
    pthread_mutex_t lock; /* guards everything here, and the timelines */
    pthread_cond_t changed;
    pthread_t threads[THREADS];
    Timeline *timelines;
    unsigned random_state;
    bool faulted, stopping;
} engine = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static int random_below(int limit)
{
    return rand_r(&engine.random_state) % limit;
}

static bool has_passed(Mark mark)
{
    return !mark.timeline || mark.timeline->finished >= mark.position;
}

static Timeline *choose_timeline(void)
{
    Timeline *chosen = NULL;
    int ready = 0;
    for (Timeline *timeline = engine.timelines; timeline && !engine.faulted; timeline = timeline->next) {
        const Task *task = STAILQ_FIRST(&timeline->tasks);
        if (task && !timeline->running && has_passed(task->after) && random_below(++ready) == 0)
            chosen = timeline;
    }
    return chosen;
}

/* Mostly a moment, but now and then long enough for the workers to fall asleep. */
static struct timespec choose_delay(void)
{
    int microseconds = random_below(32) == 0 ? random_below(3000) : random_below(50);
    return (struct timespec){.tv_nsec = 1000L * microseconds};
}

static Task *pop_task(Timeline *timeline)
{
    Task *task = STAILQ_FIRST(&timeline->tasks);
    if (task)
        STAILQ_REMOVE_HEAD(&timeline->tasks, link);
    return task;
}

static void run_next_task(Timeline *timeline)
{
    Task *task = pop_task(timeline);
    struct timespec delay = choose_delay();
    timeline->running = true;
    pthread_mutex_unlock(&engine.lock);
    if (task->run) {
        nanosleep(&delay, NULL);
        if (!timelines_have_faulted())
            task->run(task->arguments);
    }
    free(task);
    pthread_mutex_lock(&engine.lock);
    timeline->running = false;
    timeline->finished++;
    pthread_cond_broadcast(&engine.changed);
}

static void *run_tasks(void *unused)
{
    pthread_mutex_lock(&engine.lock);
    while (!engine.stopping) {
        Timeline *timeline = choose_timeline();
        if (timeline)
            run_next_task(timeline);
        else
            pthread_cond_wait(&engine.changed, &engine.lock);
    }
    pthread_mutex_unlock(&engine.lock);
    return unused;
}

static void announce(bool *flag)
{
    pthread_mutex_lock(&engine.lock);
    *flag = true;
    pthread_cond_broadcast(&engine.changed);
    pthread_mutex_unlock(&engine.lock);
}

void timelines_start(uint64_t seed)
{
    engine.random_state = (unsigned)seed;
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&engine.threads[i], NULL, run_tasks, NULL) != 0)
            whim_abort("test device: cannot start a thread");
}

void timelines_stop(void)
{
    announce(&engine.stopping);
    for (int i = 0; i < THREADS; i++)
        pthread_join(engine.threads[i], NULL);
    while (engine.timelines) {
        Timeline *timeline = engine.timelines;
        engine.timelines = timeline->next;
        if (!STAILQ_EMPTY(&timeline->tasks))
            whim_abort("test device: closed with work still queued");
        free(timeline);
    }
}

void timelines_fault(void)
{
    announce(&engine.faulted);
}

bool timelines_have_faulted(void)
{
    pthread_mutex_lock(&engine.lock);
    bool faulted = engine.faulted;
    pthread_mutex_unlock(&engine.lock);
    return faulted;
}

Timeline *timeline_create(void)
{
    Timeline *timeline = calloc(1, sizeof *timeline);
    if (!timeline)
        whim_abort("test device: no memory for a timeline");
    STAILQ_INIT(&timeline->tasks);
    pthread_mutex_lock(&engine.lock);
    timeline->next = engine.timelines;
    engine.timelines = timeline;
    pthread_mutex_unlock(&engine.lock);
    return timeline;
}

void timeline_add(Timeline *timeline, Mark after, void (*run)(const void *arguments), const void *arguments,
                  size_t size)
{
    Task *task = malloc(sizeof *task + size);
    if (!task)
        whim_abort("test device: no memory for a task");
    task->after = after;
    task->run = run;
    if (size > 0)
        memcpy(task->arguments, arguments, size);
    pthread_mutex_lock(&engine.lock);
    STAILQ_INSERT_TAIL(&timeline->tasks, task, link);
    timeline->added++;
    pthread_cond_broadcast(&engine.changed);
    pthread_mutex_unlock(&engine.lock);
}

Mark timeline_end(Timeline *timeline)
{
    pthread_mutex_lock(&engine.lock);
    Mark end = {timeline, timeline->added};
    pthread_mutex_unlock(&engine.lock);
    return end;
}

bool mark_has_passed(Mark mark)
{
    pthread_mutex_lock(&engine.lock);
    bool passed = has_passed(mark);
    pthread_mutex_unlock(&engine.lock);
    return passed;
}

void mark_wait(Mark mark)
{
    pthread_mutex_lock(&engine.lock);
    while (!has_passed(mark) && !engine.faulted)
        pthread_cond_wait(&engine.changed, &engine.lock);
    pthread_mutex_unlock(&engine.lock);
}
