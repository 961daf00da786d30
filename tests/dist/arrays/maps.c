/* Elements start where their map says, and no result depends on it. */
#include "counters.h"
#include "fingerprint.h"

#include <string.h>

enum { MOST_ELEMENTS = 60, ROUNDS = 3 };

WHIM_MAP(all_on_the_last)
{
    return element->worker_count - 1;
}

WHIM_MAP(by_row)
{
    EXPECT(element->index ==
           (element->point.z * element->shape.y + element->point.y) * element->shape.x + element->point.x);
    return (int)(element->point.y % element->worker_count);
}

typedef struct {
    uint64_t salt;
    WhimCallback folded, gathered, summed;
} Round;

static void take_part(const Rock *self, const Round *round)
{
    int64_t index = whim_index(self);
    whim_contribute(self, &fingerprint, &(uint64_t){mix((uint64_t)index, round->salt)}, 1, round->folded);
    whim_contribute(self, WHIM_GATHER, &index, sizeof index, round->gathered);
    whim_contribute(self, WHIM_SUM_INT64, &self->count, 1, round->summed);
}

WHIM_METHOD(Rock, rock_take_part, Round)
{
    take_part(self, args);
}

WHIM_METHOD(Rover, rover_take_part, Round)
{
    take_part(self, args);
}

WHIM_METHOD(Rock, rock_greet, WhimNothing)
{
    self->count += whim_index(self);
}

WHIM_METHOD(Rover, rover_greet, WhimNothing)
{
    self->count += whim_index(self);
}

static void check_rounds(WhimCollection array, const WhimMethod *greet, const WhimMethod *part)
{
    int64_t indices[MOST_ELEMENTS] = {};
    for (int64_t i = 0; i < array.size; i++) {
        indices[i] = i;
        whim_send_call(whim_at(array, i), greet, &(WhimCall){.args = WHIM_NOTHING});
    }
    await_quiescence();
    for (uint64_t salt = 0; salt < ROUNDS; salt++) {
        WhimFuture *folded = whim_future(), *gathered = whim_future(), *summed = whim_future();
        Round round = {salt, whim_fulfil(folded), whim_fulfil(gathered), whim_fulfil(summed)};
        whim_broadcast_call(array, part, &(WhimCall){.args = &round});
        EXPECT((uint64_t)await_int64(folded) == fingerprint_of(indices, array.size, salt));
        EXPECT(memcmp(whim_wait(gathered), indices, (size_t)array.size * sizeof *indices) == 0);
        EXPECT(await_int64(summed) == array.size * (array.size - 1) / 2);
        if (part == &whim_method_rover_take_part)
            whim_balance(array, to_the_next_worker, (WhimCallback){});
    }
}

static void every_map_gives_the_same_bits(void)
{
    const WhimMap *maps[] = {WHIM_BLOCK, WHIM_ROUND_ROBIN, WHIM_HASHED, &all_on_the_last};
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++) {
        for (int64_t size = 1; size < MOST_ELEMENTS; size += 36) {
            check_rounds(whim_array_with(Rock, size, .map = maps[i]), &whim_method_rock_greet,
                         &whim_method_rock_take_part);
            check_rounds(whim_array_with(Rover, size, .map = maps[i]), &whim_method_rover_greet,
                         &whim_method_rover_take_part);
        }
        whim_broadcast(whim_array_with(Rock, 0, .map = maps[i]), rock_greet, WHIM_NOTHING);
    }
    check_rounds(whim_grid_with(Rover, 3, 5, 2, .map = &by_row).all, &whim_method_rover_greet,
                 &whim_method_rover_take_part);
}

WHIM_METHOD(Rock, rock_report, Done)
{
    EXPECT(whim_local(whim_self(self)) == self && whim_rank_of(whim_self(self)) == whim_rank());
    int place = whim_rank() * whim_worker_count() + whim_worker();
    whim_contribute(self, WHIM_GATHER, &place, sizeof place, args->done);
}

/* The future is left to the job. */
static const int *places_of(WhimCollection rocks)
{
    int64_t counted_early = whim_local_count(rocks), here = 0;
    WhimFuture *future = whim_future();
    whim_broadcast(rocks, rock_report, &(Done){whim_fulfil(future)});
    const int *places = whim_wait(future);
    for (int64_t i = 0; i < rocks.size; i++)
        here += places[i] < whim_worker_count();
    EXPECT(counted_early == here && whim_local_count(rocks) == here);
    return places;
}

static void elements_start_where_the_map_says(void)
{
    const int *round_robin = places_of(whim_array_with(Rock, 30, .map = WHIM_ROUND_ROBIN));
    const int *last = places_of(whim_array_with(Rock, 30, .map = &all_on_the_last));
    const int *rows = places_of(whim_grid_with(Rock, 3, 5, 2, .map = &by_row).all);
    for (int i = 0; i < 30; i++)
        EXPECT(round_robin[i] == i % job_workers() && last[i] == job_workers() - 1 &&
               rows[i] == i / 3 % 5 % job_workers());
    const int *hashed = places_of(whim_array_with(Rock, 200 * job_workers(), .map = WHIM_HASHED));
    int on_first = 0;
    for (int i = 0; i < 200 * job_workers(); i += 2)
        on_first += hashed[i] == 0;
    EXPECT(on_first > 60 && on_first < 140);
}

const Scenario scenarios[] = {
    SCENARIO(every_map_gives_the_same_bits),
    SCENARIO(elements_start_where_the_map_says),
    {},
};
