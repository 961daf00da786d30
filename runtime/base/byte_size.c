#include "base/byte_size.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* strtod would follow the program's locale. Returns the rest of the text, or NULL if it has no digit. */
static const char *read_decimal(const char *text, long double *value)
{
    long double digits = 0, divisor = 1;
    bool has_digit = false;
    for (bool has_point = false; isdigit((unsigned char)*text) || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
            continue;
        }
        has_digit = true;
        digits = 10 * digits + (*text - '0');
        divisor *= has_point ? 10 : 1;
    }
    *value = digits / divisor;
    return has_digit ? text : nullptr;
}

/* Returns 0 if it is none. */
static size_t bytes_of_unit(const char *unit)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : nullptr;
    if (!prefix)
        return strcasecmp(unit, "B") == 0;
    bool ends_well = !unit[1] || strcasecmp(unit + 1, "B") == 0 || strcasecmp(unit + 1, "iB") == 0;
    return ends_well ? (size_t)1024 << 10 * (prefix - prefixes) : 0;
}

bool byte_size_read(const char *text, size_t *size)
{
    long double value;
    const char *rest = read_decimal(text + strspn(text, " "), &value);
    if (!rest)
        return false;
    size_t unit = value == 0 && !*rest ? 1 : bytes_of_unit(rest + strspn(rest, " "));
    long double bytes = value * (long double)unit;
    if (unit == 0 || !(bytes < 0x1p63L))
        return false;
    *size = (size_t)bytes;
    return true;
}
