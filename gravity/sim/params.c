#include "sim/params.h"

#include "io/memory.h"

#include <math.h>
#include <strings.h>

struct Params {
    ParamValue *values; /* [param_table_size] */
};

static bool parse_flag(const char *text, double *number)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasecmp(text, words[i]) == 0) {
            *number = (double)(i % 2);
            return true;
        }
    if (!parse_count(text, number))
        return false;
    *number = *number != 0;
    return true;
}

/* Returns what was expected, if the text is something else. */
static const char *parse_value(ParamType type, const char *text, double *number)
{
    switch (type) {
    case PARAM_FLAG:
        return parse_flag(text, number) ? nullptr : "0, 1, true or false";
    case PARAM_COUNT:
        return parse_count(text, number) ? nullptr : "a whole number, 0 or more, such as 1000 or 1e3";
    case PARAM_SIZE:
        return parse_number(text, number) && *number >= 0 ? nullptr
                                                          : "a number, 0 or more, such as 0.05 or 5e-2";
    case PARAM_REAL:
        return parse_number(text, number) ? nullptr : "a number, such as 0.05 or 5e-2";
    default:
        *number = 0;
        return *text ? nullptr : "a file name";
    }
}

Params *params_create(void)
{
    Params *params = allocate(1, sizeof *params);
    params->values = allocate(param_table_size, sizeof *params->values);
    Failure failure;
    for (const ParamSpec *spec = param_table; spec < param_table + param_table_size; spec++)
        if (spec->fallback && !params_set(params, spec->name, spec->fallback, ORIGIN_DEFAULT, &failure))
            whim_abort("bad default: %s", failure.text);
    return params;
}

void params_destroy(Params *params)
{
    for (size_t i = 0; i < param_table_size; i++)
        free(params->values[i].text);
    free(params->values);
    free(params);
}

static void replace(ParamValue *value, ParamOrigin origin, double number, const char *text)
{
    free(value->text);
    *value = (ParamValue){origin, number, duplicate(text, strlen(text) + 1, 1)};
}

bool params_set(Params *params, const char *name, const char *text, ParamOrigin origin, Failure *failure)
{
    const ParamSpec *spec = param_named(name);
    /* In another letter case, an option may spell the name of something else. */
    if (!spec || (param_with_option(name) && param_with_option(name) != spec)) {
        const ParamSpec *likely = param_resembling(name);
        failure_set(failure, "unknown parameter '%s'", name);
        if (likely)
            failure_append(failure, "; did you mean %s?", likely->name);
        return false;
    }
    double number;
    const char *expected = parse_value(spec->type, text, &number);
    if (expected)
        return FAIL(failure, "%s is '%s', but must be %s", spec->name, text, expected);
    ParamValue *value = &params->values[spec - param_table];
    if (origin >= value->origin)
        replace(value, origin, number, text);
    return true;
}

const ParamValue *params_get(const Params *params, const char *name)
{
    const ParamSpec *spec = param_named(name);
    if (!spec)
        whim_abort("the parameter table has no %s", name);
    return &params->values[spec - param_table];
}

double params_number(const Params *params, const char *name)
{
    return params_get(params, name)->number;
}

uint64_t params_count(const Params *params, const char *name)
{
    return (uint64_t)params_number(params, name);
}

bool params_flag(const Params *params, const char *name)
{
    return params_number(params, name) != 0;
}

bool params_given(const Params *params, const char *name)
{
    return params_get(params, name)->origin > ORIGIN_DEFAULT;
}

/* Returns the text, which the caller frees if it was unpacked. */
static char *pack_text(WhimPacker *packer, const char *text)
{
    uint64_t size = text ? strlen(text) + 1 : 0;
    whim_pack(packer, size);
    return whim_pack_items(packer, (char *)text, size, 1);
}

static const char origin_codes[] = {[ORIGIN_DEFAULT] = 'd', [ORIGIN_FILE] = 'f', [ORIGIN_COMMAND_LINE] = 'c'};

static void unpack_params(WhimPacker *packer, Params *params)
{
    for (char *name; (name = pack_text(packer, nullptr));) {
        char *text = pack_text(packer, nullptr);
        char code;
        whim_pack(packer, code);
        const char *origin = memchr(origin_codes, code, sizeof origin_codes);
        Failure failure = {"an unknown origin"};
        if (!origin || !params_set(params, name, text, (ParamOrigin)(origin - origin_codes), &failure))
            whim_abort("the checkpoint is from a later whimgrav: %s", failure.text);
        free(name);
        free(text);
    }
}

void params_pack(WhimPacker *packer, Params *params)
{
    if (whim_unpacking(packer)) {
        unpack_params(packer, params);
        return;
    }
    for (size_t i = 0; i < param_table_size; i++) {
        const ParamValue *value = &params->values[i];
        if (!value->text || (param_table[i].support != PARAM_WORKS && value->origin == ORIGIN_DEFAULT))
            continue;
        pack_text(packer, param_table[i].name);
        pack_text(packer, value->text);
        whim_pack(packer, (char){origin_codes[value->origin]});
    }
    pack_text(packer, nullptr);
}

void params_inherit(Params *params, const Params *earlier)
{
    for (size_t i = 0; i < param_table_size; i++) {
        const ParamValue *old = &earlier->values[i];
        ParamValue *value = &params->values[i];
        if (old->text && (value->origin <= ORIGIN_DEFAULT || old->origin > value->origin))
            replace(value, old->origin, old->number, old->text);
    }
}

bool params_differ(const Params *first, const Params *second, const char *name)
{
    const ParamValue *one = params_get(first, name);
    const ParamValue *other = params_get(second, name);
    if (!one->text || !other->text)
        return one->text != other->text;
    return param_named(name)->type == PARAM_TEXT ? strcmp(one->text, other->text) != 0
                                                 : one->number != other->number;
}

bool params_check_pinned(const Params *params, ParamSupport support, Failure *failure)
{
    bool ok = true;
    for (size_t i = 0; i < param_table_size; i++) {
        const ParamSpec *spec = &param_table[i];
        const ParamValue *value = &params->values[i];
        /* Some are also turned off with -1. */
        if (spec->support != support || fmax(value->number, 0) == strtod(spec->fallback, nullptr))
            continue;
        if (ok)
            failure_set(failure, "not implemented:");
        failure_append(failure, "%s %s = %s (%s)", ok ? "" : ",", spec->name, value->text, spec->meaning);
        ok = false;
    }
    return ok;
}
