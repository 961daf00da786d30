/* The tables of types, methods and reducers, numbered alike in every process. */
#ifndef WHIM_BASE_REGISTRY_H
#define WHIM_BASE_REGISTRY_H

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

/* The entry that has or once had this name, or NULL. */
WhimEntry *registry_named(WhimTableId table, const char *name);

/* A checkpoint may name what this program lacks. That keeps its label, and its name for later checkpoints. */
typedef struct {
    WhimEntry *entry;
    char *missing_name; /* from malloc, if there is no entry */
} Label;

typedef struct {
    Label *items;
    uint32_t count;
} Labels;

extern Labels registry_labels[WHIM_TABLE_COUNT];

/* Copies these labels and takes over their names. Entries that are not among them get the next ones. */
void registry_relabel(WhimTableId table, const Label *labels, uint32_t count);
const char *registry_label_name(WhimTableId table, uint32_t label);

/* NULL if this program lacks it. */
static inline const void *registry_labelled(WhimTableId table, uint32_t label)
{
    return registry_labels[table].items[label].entry;
}

#endif
