/* The shape of the job. Set before the workers start, and constant while they run. */
#ifndef WHIM_BASE_LAYOUT_H
#define WHIM_BASE_LAYOUT_H

/* Collection ids have room for this many. */
enum { RANK_BITS = 15, JOB_WORKER_BITS = 18, MOST_WORKERS_PER_PROCESS = 1024 };

typedef struct {
    int rank, rank_count;
    int worker_count; /* of each process */
    bool crowded;     /* this host has more workers than cores for them */
} Layout;

extern Layout layout;

/* Outside a job a process is rank 0 of 1, with one worker. */
#define LAYOUT_OUTSIDE_JOB {.rank_count = 1, .worker_count = 1}

/* One worker of the job. */
typedef struct {
    int rank, worker;
} Place;

/* Numbers the job's workers, rank by rank. */
static inline int place_number(Place place)
{
    return place.rank * layout.worker_count + place.worker;
}

static inline Place place_numbered(int number)
{
    return (Place){number / layout.worker_count, number % layout.worker_count};
}

static inline int job_worker_count(void)
{
    return layout.rank_count * layout.worker_count;
}

#endif
