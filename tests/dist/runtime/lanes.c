/* Batches between the workers of one host, which take a lane or UCX's queue as they find them. */
#include "pattern.h"
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 600, LONGEST_BURST = 24, LARGEST_NOTE = 4096 };

typedef struct {
    int64_t received;
} Writer;
WHIM_CHARE(Writer);

typedef struct {
    int64_t sender, round, place;
} Note;

/* Most bursts fit a lane. The longest overflow it, in mid-chain. */
static int64_t burst_length(int64_t round)
{
    return round % 16 == 0 ? LONGEST_BURST : 1;
}

static size_t size_of(const Note *note)
{
    size_t mixed = (size_t)(note->round * 997 + note->place * 1231 + note->sender);
    return note->round % 4 == 0 ? mixed % (LARGEST_NOTE + 1) : mixed % 40;
}

WHIM_DECLARE_METHOD(Writer, take_note, Note);

static void send_burst(Writer *self, int64_t to, Note note)
{
    note.sender = whim_index(self);
    for (note.place = 0; note.place < burst_length(note.round); note.place++) {
        void *text = pattern_buffer(size_of(&note), (size_t)note.round);
        whim_send(whim_at(whim_self(self).collection, to), take_note, &note, .data = text,
                  .size = size_of(&note));
        memset(text, 0, size_of(&note));
        whim_buffer_free(text);
    }
}

WHIM_METHOD(Writer, take_note, Note)
{
    EXPECT(whim_data_size(args) == size_of(args));
    EXPECT(size_of(args) == 0 || is_pattern(whim_data(args), size_of(args), (size_t)args->round));
    self->received++;
    if (args->place > 0 || args->round == ROUNDS)
        return;
    if (args->round % 50 == 49) /* so that the other side falls asleep */
        nap_milliseconds(1);
    send_burst(self, args->sender, (Note){.round = args->round + 1});
}

WHIM_METHOD(Writer, write_to_the_first, WhimNothing)
{
    if (whim_index(self) > 0)
        send_burst(self, 0, (Note){});
}

WHIM_METHOD(Writer, count_notes, Done)
{
    whim_contribute(self, WHIM_SUM_INT64, &self->received, 1, args->done);
}

static void every_note_arrives_whole(void)
{
    WhimCollection writers = whim_group(Writer);
    whim_broadcast(writers, write_to_the_first, WHIM_NOTHING);
    await_quiescence();
    int64_t each = 0;
    for (int64_t round = 0; round <= ROUNDS; round++)
        each += burst_length(round);
    WhimFuture *total = whim_future();
    whim_broadcast(writers, count_notes, &(Done){whim_fulfil(total)});
    EXPECT(await_int64(total) == each * (writers.size - 1));
}

static int count_shared_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    EXPECT(maps);
    int count = 0;
    for (char line[4096]; fgets(line, sizeof line, maps);)
        count += strstr(line, " rw-s ") != nullptr;
    fclose(maps);
    return count;
}

/* UCX would carry everything if no lane could be mapped, and only the speed would tell. */
static void a_busy_pair_maps_a_lane_each_way(void)
{
    /* UCX maps its own buffers at the first long message. */
    Note last = {.round = ROUNDS, .place = 1};
    whim_send(whim_chare(Writer, 1), take_note, &last, .buffer = pattern_buffer(size_of(&last), ROUNDS),
              .size = size_of(&last));
    await_quiescence();
    int before = count_shared_mappings();
    every_note_arrives_whole();
    EXPECT(count_shared_mappings() >= before + 2);
}

const Scenario scenarios[] = {
    SCENARIO(every_note_arrives_whole),
    SCENARIO(a_busy_pair_maps_a_lane_each_way),
    {},
};
