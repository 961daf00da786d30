#include "core/registry.h"

#include "core/hash.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

WhimEntry **registry_tables[WHIM_TABLE_COUNT];
static WhimEntry *registered[WHIM_TABLE_COUNT];
static uint32_t counts[WHIM_TABLE_COUNT];

void whim_register(WhimTableId table, WhimEntry *entry)
{
    if (registry_tables[table])
        whim_abort("%s was loaded after the job began", entry->name);
    /* The dynamic linker merges two definitions of one name, and then both register the same entry. */
    for (const WhimEntry *other = registered[table]; other; other = other->next)
        if (strcmp(other->name, entry->name) == 0)
            whim_abort("%s is defined twice", entry->name);
    entry->next = registered[table];
    registered[table] = entry;
    counts[table]++;
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(WhimEntry *const *)left)->name, (*(WhimEntry *const *)right)->name);
}

static uint64_t hash_entry(uint64_t hash, const WhimEntry *entry)
{
    for (const char *letter = entry->name; *letter; letter++)
        hash = hash_mix(hash + (unsigned char)*letter);
    return hash_mix(hash + entry->size);
}

uint64_t registry_open(void)
{
    uint64_t hash = 0;
    for (int table = 0; table < WHIM_TABLE_COUNT; table++) {
        /* Every worker reads it for every message, so it shares no cache line with what one writes. */
        WhimEntry **entries = memory_zeroed_aligned((counts[table] + 1) * sizeof(WhimEntry *), CACHE_LINE);
        uint32_t count = 0;
        for (WhimEntry *entry = registered[table]; entry; entry = entry->next)
            entries[count++] = entry;
        qsort(entries, count, sizeof(WhimEntry *), by_name);
        for (uint32_t number = 0; number < count; number++) {
            entries[number]->number = number;
            hash = hash_entry(hash, entries[number]);
        }
        registry_tables[table] = entries;
    }
    return hash;
}

void registry_close(void)
{
    for (int table = 0; table < WHIM_TABLE_COUNT; table++) {
        free(registry_tables[table]);
        registry_tables[table] = NULL;
    }
}

uint32_t registry_count(WhimTableId table)
{
    return counts[table];
}
