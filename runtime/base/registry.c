#include "base/registry.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <whimbrel/checkpoint.h>
#include <whimbrel/job.h>

WhimEntry **registry_tables[WHIM_TABLE_COUNT];
Labels registry_labels[WHIM_TABLE_COUNT];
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

/* Every worker reads these tables for every message, so they share no cache line with what one writes. */
static void *allocate_table(size_t count, size_t item_size)
{
    return memory_zeroed_aligned((count + 1) * item_size, CACHE_LINE);
}

static void free_labels(WhimTableId table)
{
    for (uint32_t label = 0; label < registry_labels[table].count; label++)
        free(registry_labels[table].items[label].missing_name);
    free(registry_labels[table].items);
    registry_labels[table] = (Labels){};
}

void registry_relabel(WhimTableId table, const Label *labels, uint32_t count)
{
    free_labels(table);
    Label *items = allocate_table((size_t)count + counts[table], sizeof *items);
    for (uint32_t label = 0; label < count; label++) {
        items[label] = labels[label];
        if (items[label].entry)
            items[label].entry->label = label;
    }
    for (uint32_t number = 0; number < counts[table]; number++) {
        WhimEntry *entry = registry_tables[table][number];
        if (entry->label < count && items[entry->label].entry == entry)
            continue;
        entry->label = count;
        items[count++].entry = entry;
    }
    registry_labels[table] = (Labels){items, count};
}

const char *registry_label_name(WhimTableId table, uint32_t label)
{
    const Label *item = &registry_labels[table].items[label];
    return item->entry ? item->entry->name : item->missing_name;
}

static WhimEntry *search(WhimTableId table, const char *name)
{
    const WhimEntry *wanted = &(WhimEntry){.name = name};
    WhimEntry **found = bsearch(&wanted, registry_tables[table], counts[table], sizeof(WhimEntry *), by_name);
    return found ? *found : NULL;
}

WhimEntry *registry_named(WhimTableId table, const char *name)
{
    WhimEntry *entry = search(table, name);
    /* Renamings may form a chain, or by mistake a ring. */
    for (uint32_t hops = 0; !entry && hops < counts[WHIM_TABLE_RENAMINGS]; hops++) {
        const WhimRenaming *renaming = (const WhimRenaming *)search(WHIM_TABLE_RENAMINGS, name);
        if (!renaming)
            break;
        name = renaming->new_name;
        entry = search(table, name);
    }
    return entry;
}

uint64_t registry_open(void)
{
    uint64_t hash = 0;
    for (int table = 0; table < WHIM_TABLE_COUNT; table++) {
        WhimEntry **entries = allocate_table(counts[table], sizeof(WhimEntry *));
        uint32_t count = 0;
        for (WhimEntry *entry = registered[table]; entry; entry = entry->next)
            entries[count++] = entry;
        qsort(entries, count, sizeof(WhimEntry *), by_name);
        for (uint32_t number = 0; number < count; number++) {
            entries[number]->number = number;
            hash = hash_mix(hash_text(hash, entries[number]->name) + entries[number]->size);
        }
        registry_tables[table] = entries;
        registry_relabel(table, NULL, 0);
    }
    return hash;
}

void registry_close(void)
{
    for (int table = 0; table < WHIM_TABLE_COUNT; table++) {
        free_labels(table);
        free(registry_tables[table]);
        registry_tables[table] = NULL;
    }
}

uint32_t registry_count(WhimTableId table)
{
    return counts[table];
}
