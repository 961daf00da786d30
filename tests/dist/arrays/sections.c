/* Broadcasts to and reductions over subsets that overlap, while their members move. */
#include "counters.h"
#include "fingerprint.h"

#include <string.h>

enum { ELEMENTS = 40, SECTIONS = 4, ROUNDS = 5 };

typedef struct {
    WhimCollection section; /* zeroed to ask the whole array for its counts of calls */
    WhimCallback done[ROUNDS];
} Order;

static void obey(Rock *self, const Order *order)
{
    if (!order->section.id) {
        whim_contribute(self, WHIM_GATHER, self, sizeof *self, order->done[0]);
        return;
    }
    self->count++;
    for (uint64_t round = 0; round < ROUNDS; round++)
        whim_contribute_to(order->section, self, &fingerprint,
                           &(uint64_t){mix((uint64_t)whim_index(self), round)}, 1, order->done[round]);
}

WHIM_METHOD(Rock, rock_obey, Order)
{
    obey(self, args);
}

WHIM_METHOD(Rover, rover_obey, Order)
{
    obey(self, args);
}

static const struct {
    int64_t count, indices[ELEMENTS];
} subsets[SECTIONS] = {{5, {0, 3, 4, 17, 39}}, {6, {1, 8, 15, 22, 29, 36}}, {4, {36, 37, 38, 39}}, {1, {22}}};

static void exercise(WhimCollection array, const WhimMethod *method)
{
    WhimCollection sections[SECTIONS] = {
        whim_section(array, (int64_t[]){39, 4, 0, 17, 3}, 5), whim_section_range(array, 1, 6, 7),
        whim_section_range(array, 39, 4, -1), whim_section_range(array, 22, 1, 0)};
    int64_t calls[ELEMENTS] = {};
    for (int pass = 0; pass < 3; pass++) {
        WhimFuture *results[SECTIONS][ROUNDS];
        for (int i = 0; i < SECTIONS; i++) {
            Order order = {.section = sections[i]};
            for (int round = 0; round < ROUNDS; round++)
                order.done[round] = whim_fulfil(results[i][round] = whim_future());
            whim_broadcast_call(sections[i], method, &(WhimCall){.args = &order});
        }
        if (method == &whim_method_rover_obey)
            whim_balance(array, to_the_next_worker, (WhimCallback){});
        for (int i = 0; i < SECTIONS; i++) {
            EXPECT(sections[i].size == subsets[i].count);
            for (uint64_t round = 0; round < ROUNDS; round++)
                EXPECT((uint64_t)await_int64(results[i][round]) ==
                       fingerprint_of(subsets[i].indices, subsets[i].count, round));
            for (int64_t member = 0; member < subsets[i].count; member++)
                calls[subsets[i].indices[member]]++;
        }
    }
    WhimFuture *counted = whim_future();
    whim_broadcast_call(array, method, &(WhimCall){.args = &(Order){.done = {whim_fulfil(counted)}}});
    EXPECT(memcmp(whim_wait(counted), calls, sizeof calls) == 0);
    whim_section_free(sections[0]);
    whim_section_free(sections[1]);
}

static void of_every_kind_of_array(void)
{
    exercise(whim_array(Rock, ELEMENTS), &whim_method_rock_obey);
    exercise(whim_array(Rover, ELEMENTS), &whim_method_rover_obey);
    exercise(whim_array_with(Rock, ELEMENTS, .map = WHIM_ROUND_ROBIN), &whim_method_rock_obey);
    WhimCollection sparse = whim_array_with(Rover, INT64_MAX, .sparse = true);
    for (int64_t index = 0; index < ELEMENTS; index++)
        whim_insert(whim_at(sparse, index));
    commit(sparse);
    exercise(sparse, &whim_method_rover_obey);
}

WHIM_METHOD(Rover, rover_hear_sum, WhimReply)
{
    EXPECT(whim_index(self) % 2 == 1 && *(const int64_t *)whim_data(args) == 1 + 3 + 5);
    self->count++;
}

/* Sent point to point, so it may overtake the section's creation. */
WHIM_METHOD(Rover, rover_add_up, WhimCollection)
{
    whim_contribute_to(*args, self, WHIM_SUM_INT64, &(int64_t){whim_index(self)}, 1,
                       whim_callback_all(*args, rover_hear_sum, 0));
}

WHIM_METHOD(Rover, rover_form_team, WhimNothing)
{
    WhimCollection array = whim_self(self).collection, team = whim_section_range(array, 1, 3, 2);
    for (int64_t index = 1; index < 6; index += 2)
        whim_send(whim_at(array, index), rover_add_up, &team);
    whim_broadcast(whim_section(array, NULL, 0), rover_form_team, WHIM_NOTHING);
}

static void made_in_methods_and_called_back(void)
{
    WhimCollection rovers = whim_array(Rover, 7);
    whim_broadcast(rovers, rover_form_team, WHIM_NOTHING);
    await_quiescence();
    WhimFuture *counted = whim_future();
    whim_broadcast(rovers, rover_obey, &(Order){.done = {whim_fulfil(counted)}});
    EXPECT(memcmp(whim_wait(counted), (int64_t[]){0, 7, 0, 7, 0, 7, 0}, 7 * sizeof(int64_t)) == 0);
}

const Scenario scenarios[] = {
    SCENARIO(of_every_kind_of_array),
    SCENARIO(made_in_methods_and_called_back),
    {},
};
