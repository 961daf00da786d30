/* The tables of types, methods and reducers, numbered alike in every process. */
#ifndef WHIM_CORE_REGISTRY_H
#define WHIM_CORE_REGISTRY_H

#include <whimbrel/base.h>

extern WhimEntry **registry_tables[WHIM_TABLE_COUNT];

/* Numbers the entries. Returns a hash of their names and sizes, for comparing programs. */
uint64_t registry_open(void);
void registry_close(void);
uint32_t registry_count(WhimTableId table);

/* The WhimType, WhimMethod or WhimReducer, which begins with its entry. */
static inline const void *registry_find(WhimTableId table, uint32_t number)
{
    return registry_tables[table][number];
}

#endif
