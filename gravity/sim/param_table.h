/* Every parameter that whimgrav knows, under ChaNGa's names. */
#ifndef GRAVITY_SIM_PARAM_TABLE_H
#define GRAVITY_SIM_PARAM_TABLE_H

#include <stddef.h>

typedef enum {
    PARAM_FLAG,
    PARAM_COUNT, /* a whole number, 0 or more */
    PARAM_SIZE,  /* a real number, 0 or more */
    PARAM_REAL,
    PARAM_TEXT,
} ParamType;

typedef enum {
    PARAM_WORKS,
    PARAM_INERT,           /* accepted: it cannot change the answer */
    PARAM_PINNED,          /* refused unless it has its default value */
    PARAM_PINNED_WITH_GAS, /* the same, but only in a run with gas physics */
} ParamSupport;

typedef struct {
    const char *name;
    const char *option; /* the short option without its sign, or nullptr */
    ParamType type;
    ParamSupport support;
    const char *fallback; /* the default, or nullptr for none */
    const char *meaning;  /* if it works, what it does; if inert, why; if pinned, what is missing */
} ParamSpec;

extern const ParamSpec param_table[];
extern const size_t param_table_size;

/* These return nullptr if there is none. Names match in any letter case; options only as they are. */
const ParamSpec *param_named(const char *name);
const ParamSpec *param_with_option(const char *option);
const ParamSpec *param_resembling(const char *misspelt_name);

#endif
