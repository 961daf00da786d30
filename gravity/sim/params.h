/* The value of every parameter, and where it came from. */
#ifndef GRAVITY_SIM_PARAMS_H
#define GRAVITY_SIM_PARAMS_H

#include "io/text_file.h"
#include "sim/param_table.h"

#include <stdint.h>
#include <whimbrel.h>

/* In order of precedence. */
typedef enum { ORIGIN_NONE, ORIGIN_DEFAULT, ORIGIN_FILE, ORIGIN_COMMAND_LINE } ParamOrigin;

typedef struct {
    ParamOrigin origin;
    double number; /* flags are 0 or 1 */
    char *text;    /* as it was written; nullptr without an origin */
} ParamValue;

typedef struct Params Params;

Params *params_create(void);
void params_destroy(Params *params);

/* A value from an origin of lower precedence is checked, then dropped. */
bool params_set(Params *params, const char *name, const char *text, ParamOrigin origin, Failure *failure);

/* The name must be in the table. */
const ParamValue *params_get(const Params *params, const char *name);
double params_number(const Params *params, const char *name);
uint64_t params_count(const Params *params, const char *name);
bool params_flag(const Params *params, const char *name);
/* Whether the user set it. */
bool params_given(const Params *params, const char *name);

/* By name and as text, so that later versions can read it. */
void params_pack(WhimPacker *packer, Params *params);
/* Takes each earlier value that the user has not overridden, by the usual order of precedence. */
void params_inherit(Params *params, const Params *earlier);
bool params_differ(const Params *first, const Params *second, const char *name);

/* Fails with the name of every parameter that is pinned in this way, and not at its default. */
bool params_check_pinned(const Params *params, ParamSupport support, Failure *failure);

#endif
