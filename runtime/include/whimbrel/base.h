/* What every public header needs.
 *
 * Errors: misuse of the API and exhausted memory end the job with a message that names the rank and the
 * cause. Only calls whose failure a program can act on return one. */
#ifndef WHIMBREL_BASE_H
#define WHIMBREL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <whimbrel/language.h>

#ifdef __cplusplus
#define WHIM_API extern "C" __attribute__((visibility("default")))
#else
#define WHIM_API extern __attribute__((visibility("default")))
#endif

/* For the functions that every message calls: it saves a jump on the way into the library. */
#if __has_attribute(noplt)
#define WHIM_HOT_API WHIM_API __attribute__((noplt))
#else
#define WHIM_HOT_API WHIM_API
#endif

#define WHIM_UNUSED __attribute__((unused))

/* The rest is for the macros that define types, methods and reducers. Each definition enters a table before
 * main. The tables are then sorted by name, which numbers them alike in every process. */
typedef enum {
    WHIM_TABLE_TYPES,
    WHIM_TABLE_METHODS,
    WHIM_TABLE_REDUCERS,
    WHIM_TABLE_MAPS,
    WHIM_TABLE_RENAMINGS,
    WHIM_TABLE_COUNT
} WhimTableId;

typedef struct WhimEntry {
    const char *name;
    size_t size WHIM_OPTIONAL; /* of the chare, the arguments or one value */
    uint32_t number WHIM_OPTIONAL;
    /* Names it in handles and callbacks: its number, until a restart takes over others. */
    uint32_t label WHIM_OPTIONAL;
    struct WhimEntry *next WHIM_OPTIONAL;
} WhimEntry;

WHIM_API void whim_register(WhimTableId table, WhimEntry *entry);

#define WHIM_REGISTER(table, object)                                 \
    __attribute__((constructor)) static void object##_register(void) \
    {                                                                \
        whim_register(table, &(object).entry);                       \
    }

#endif
