/* Outlines on the host. Were each sent whole and pruned for by itself, a step's cost would grow with the
 * square of the processes. A coarser or a joint outline only makes a copy larger, so nothing here can spoil a
 * force. */
#include "engine/outlines.h"

enum { MOST_BLOCKS = 9, MOST_FAR_REGIONS = 63 };

typedef struct {
    double low[3], high[3];
} Block;

typedef struct {
    Block blocks[MOST_BLOCKS]; /* hold the peer's keys */
    int block_count;
    double period;
    const Region *whole;
    Region *trimmed;
    uint32_t count;
    bool touches;
} Trimming;

/* The space of the keys that share the bits above `bits` with this one. */
static Block block_of(const Cube *cube, uint64_t key, int bits)
{
    Block block;
    for (int axis = 0; axis < 3; axis++) {
        double side = 1 / cube->per_side, low = cube->corner[axis];
        for (int bit = 3 * KEY_AXIS_BITS - 1 - axis; bit >= bits; bit -= 3) {
            side /= 2;
            low += (double)(key >> bit & 1) * side;
        }
        block.low[axis] = low;
        block.high[axis] = low + side;
    }
    return block;
}

/* With blocks of an eighth to a quarter of its length. */
static void cover(Trimming *trimming, const Cube *cube, KeyRange range)
{
    if (range.begin >= range.end)
        return;
    int bits = GREATER(61 - leading_zeros(range.end - range.begin), 0);
    for (uint64_t number = range.begin >> bits; number <= (range.end - 1) >> bits; number++)
        trimming->blocks[trimming->block_count++] = block_of(cube, number << bits, bits);
}

/* Is the peer closer than the region is long? */
static bool is_near(const Trimming *trimming, const Region *region)
{
    double side = 0;
    for (int axis = 0; axis < 3; axis++)
        side = GREATER(side, region->high[axis] - region->low[axis]);
    for (const Block *block = trimming->blocks; block < trimming->blocks + trimming->block_count; block++) {
        double gap2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            double ahead = block->low[axis] - region->high[axis],
                   behind = region->low[axis] - block->high[axis];
            double gap = GREATER(ahead, behind);
            if (trimming->period > 0)
                gap = LESSER(gap, trimming->period + LESSER(ahead, behind));
            gap2 += gap > 0 ? gap * gap : 0;
        }
        if (gap2 <= side * side)
            return true;
    }
    return false;
}

static void trim(Trimming *trimming, uint32_t from, uint32_t to, uint32_t skip)
{
    const Region *region = &trimming->whole[from];
    bool near = is_near(trimming, region), opens = near && region->link != NOWHERE;
    uint32_t link = opens ? trimming->count : NOWHERE;
    trimming->touches |= near && !opens;
    trimming->trimmed[to] = *region;
    trimming->trimmed[to].link = link;
    trimming->trimmed[to].skip = skip;
    if (!opens)
        return;
    trimming->count += 2;
    trim(trimming, region->link, link, link + 1);
    trim(trimming, region->link + 1, link + 1, skip);
}

Parcel outline_for_peer(const Scene *scene, Parcel whole, KeyRange peer, bool *is_far)
{
    Parcel scratch = parcel_alloc(whole.size);
    Trimming trimming = {.period = scene->period, .whole = whole.data, .trimmed = scratch.data, .count = 1};
    cover(&trimming, &scene->cube, peer);
    trim(&trimming, 0, 0, NOWHERE);
    *is_far = !trimming.touches && trimming.count <= MOST_FAR_REGIONS;
    Parcel trimmed = parcel_copy(scratch.data, trimming.count * sizeof(Region));
    whim_buffer_free(scratch.data);
    return trimmed;
}

Parcel join_outlines(const Parcels *outlines, const bool *is_chosen)
{
    size_t size = 0;
    for (size_t rank = 0; rank < outlines->count; rank++)
        size += is_chosen[rank] ? outlines->items[rank].size : 0;
    Parcel joint = parcel_alloc(size);
    Region *regions = joint.data;
    uint32_t total = (uint32_t)(size / sizeof(Region)), first = 0;
    for (size_t rank = 0; rank < outlines->count; rank++) {
        const Region *own = outlines->items[rank].data;
        uint32_t count = is_chosen[rank] ? (uint32_t)(outlines->items[rank].size / sizeof(Region)) : 0;
        uint32_t next = first + count < total ? first + count : NOWHERE;
        for (uint32_t at = 0; at < count; at++) {
            regions[first + at] = own[at];
            regions[first + at].link = own[at].link == NOWHERE ? NOWHERE : first + own[at].link;
            regions[first + at].skip = own[at].skip == NOWHERE ? next : first + own[at].skip;
        }
        first += count;
    }
    return joint;
}
