#include "base/table.h"

#include "base/memory.h"

#include <stdlib.h>

enum { LEAST_CAPACITY = 16 };

static void resize(Table *table, size_t capacity)
{
    Table old = *table;
    table->capacity = capacity;
    table->slots = memory_zeroed(table->capacity, sizeof *table->slots);
    for (size_t at = 0; at < old.capacity; at++)
        if (old.slots[at].value)
            *table_probe(table, old.slots[at].key) = old.slots[at];
    free(old.slots);
}

void table_insert(Table *table, TableKey key, void *value)
{
    if (2 * ++table->count > table->capacity)
        resize(table, table->capacity ? 2 * table->capacity : LEAST_CAPACITY);
    *table_probe(table, key) = (TableSlot){key, value};
}

void table_remove(Table *table, TableKey key)
{
    size_t hole = (size_t)(table_probe(table, key) - table->slots), mask = table->capacity - 1;
    /* The hole would hide the entries that probed past it, so the next of those fills it, and so on. */
    for (size_t at = (hole + 1) & mask; table->slots[at].value; at = (at + 1) & mask) {
        if (((at - table_home(table, table->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole].value = NULL;
    table->count--;
}

void table_shrink(Table *table)
{
    size_t capacity = table->capacity;
    while (capacity > LEAST_CAPACITY && capacity > 8 * table->count)
        capacity /= 2;
    if (capacity < table->capacity)
        resize(table, capacity);
}

void table_clear(Table *table, void (*release)(void *value))
{
    for (size_t at = 0; at < table->capacity; at++)
        if (table->slots[at].value)
            release(table->slots[at].value);
    free(table->slots);
    *table = (Table){};
}
