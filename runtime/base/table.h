/* A hash table from a pair of numbers to a pointer. A zeroed one is empty. */
#ifndef WHIM_BASE_TABLE_H
#define WHIM_BASE_TABLE_H

#include "base/hash.h"

#include <stddef.h>

typedef struct {
    uint64_t major, minor;
} TableKey;

typedef struct {
    TableKey key;
    void *value; /* NULL in a free slot */
} TableSlot;

typedef struct {
    TableSlot *slots;
    size_t count, capacity; /* the capacity is a power of two, and at least twice the count */
} Table;

/* The key must be absent. */
void table_insert(Table *table, TableKey key, void *value);
/* The key must be present. */
void table_remove(Table *table, TableKey key);
/* Gives memory back if most of the entries have gone. */
void table_shrink(Table *table);
/* Hands each value to `release`, and leaves the table empty. */
void table_clear(Table *table, void (*release)(void *value));

static inline size_t table_home(const Table *table, TableKey key)
{
    uint64_t hash = (key.major * HASH_MULTIPLIER + key.minor) * HASH_MULTIPLIER;
    return hash >> (64 - __builtin_ctzll(table->capacity));
}

/* The slot that holds the key, or else the free one where it belongs. */
static inline TableSlot *table_probe(const Table *table, TableKey key)
{
    for (size_t at = table_home(table, key);; at = (at + 1) & (table->capacity - 1)) {
        TableSlot *slot = &table->slots[at];
        if (!slot->value || (slot->key.major == key.major && slot->key.minor == key.minor))
            return slot;
    }
}

/* The value of each slot once, for i below the capacity. Use it where the entries go on to another table: in
 * slot order they would pile up at one end of it while it is small, and take quadratic time. */
static inline void *table_value_shuffled(const Table *table, size_t i)
{
    size_t stride = HASH_MULTIPLIER >> (64 - __builtin_ctzll(table->capacity)) | 1;
    return table->slots[i * stride & (table->capacity - 1)].value;
}

static inline void *table_find(const Table *table, TableKey key)
{
    return table->slots ? table_probe(table, key)->value : NULL;
}

#endif
