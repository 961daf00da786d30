#include "gpu/cards.h"

#include "base/hash.h"
#include "base/memory.h"
#include "net/pinning.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum { NO_CARD = -1 };

static uint64_t hash_variable(uint64_t hash, const char *name)
{
    const char *value = getenv(name);
    return value ? hash_text(hash, value) : ~hash;
}

uint64_t cards_view(void)
{
    uint64_t view = hash_variable(hash_variable(0, "CUDA_VISIBLE_DEVICES"), "CUDA_DEVICE_ORDER");
    view = hash_variable(view, "NVIDIA_VISIBLE_DEVICES"); /* containers with MIG instances of one card */
    /* Slurm may confine each task to a card of its own, and call every one of them 0. */
    glob_t files = {};
    glob("/dev/nvidia[0-9]*", 0, nullptr, &files);
    for (size_t file = 0; file < files.gl_pathc; file++)
        if (access(files.gl_pathv[file], R_OK) == 0)
            view = hash_text(view, files.gl_pathv[file]);
    globfree(&files);
    return view;
}

typedef struct {
    hwloc_bitmap_t cpus; /* where its workers run */
    int rank, card;
} Player;

typedef struct {
    hwloc_bitmap_t cpus; /* those beside it */
    int takers;
} Slot;

/* Gives each card that has had no taker in this round to the first waiting rank that it suits. */
static void deal_round(Player *players, int player_count, Slot *slots, int count, int round, bool only_near)
{
    for (Player *player = players; player < players + player_count; player++)
        for (int card = 0; card < count && player->card == NO_CARD; card++)
            if (slots[card].takers == round &&
                (!only_near || hwloc_bitmap_intersects(player->cpus, slots[card].cpus))) {
                player->card = card;
                slots[card].takers++;
            }
}

static Slot *locate_cards(const GpuDriver *driver, int count)
{
    Slot *slots = memory_zeroed((size_t)count, sizeof *slots);
    for (int card = 0; card < count; card++) {
        slots[card].cpus = bitmap_of_cpu(0);
        if (!driver->locate(card, slots[card].cpus))
            hwloc_bitmap_fill(slots[card].cpus);
    }
    return slots;
}

/* An even load comes before nearness: a far card is faster than half of a near one. */
static Card deal(Player *players, int player_count, int own, Slot *slots, int count)
{
    for (int round = 0; round * count < player_count; round++) {
        deal_round(players, player_count, slots, count, round, true);
        deal_round(players, player_count, slots, count, round, false);
    }
    const Player *first = players;
    while (first->card != players[own].card)
        first++;
    return (Card){first->card, slots[first->card].takers, first->rank};
}

Card card_choose(const GpuDriver *driver, int count, const Options *options, const Machine *machine)
{
    if (!machine)
        return (Card){0, 1, 0};
    Player *players = memory_zeroed((size_t)machine->rank_count, sizeof *players);
    int player_count = 0, own = 0;
    for (int rank = 0; rank < machine->rank_count; rank++) {
        if (rank == machine->own)
            own = player_count;
        if (machine->card_views[rank].cards == machine->card_views[machine->own].cards)
            players[player_count++] = (Player){count > 1 ? pinning_cpus_of(options, machine, rank) : nullptr,
                                               machine->card_views[rank].rank, NO_CARD};
    }
    Card card = {0, player_count, players[0].rank};
    if (count > 1) {
        Slot *slots = locate_cards(driver, count);
        card = deal(players, player_count, own, slots, count);
        for (int slot = 0; slot < count; slot++)
            hwloc_bitmap_free(slots[slot].cpus);
        free(slots);
    }
    for (int player = 0; player < player_count; player++)
        hwloc_bitmap_free(players[player].cpus);
    free(players);
    return card;
}
