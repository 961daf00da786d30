#include "io/decimal.h"

#include <math.h>
#include <string.h>

/* For exponents from -32 to 55, which covers every float. */
static double power_of_ten(int exponent)
{
    static const double ones[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    static const double eights[] = {1e-32, 1e-24, 1e-16, 1e-8, 1e0, 1e8, 1e16, 1e24, 1e32, 1e40, 1e48};
    unsigned index = (unsigned)(exponent + 32);
    return eights[index / 8] * ones[index % 8];
}

static uint64_t nine_digits(double magnitude, int exponent)
{
    return (uint64_t)llrint(magnitude * power_of_ten(8 - exponent));
}

void decimal_line(float value, char line[DECIMAL_LINE_SIZE])
{
    double magnitude = fabsf(value);
    int exponent = 0;
    uint64_t digits = 0;
    if (magnitude > 0) {
        /* The binary exponent gives the decimal one, or one too few. Adding 64 makes the cast round down. */
        exponent = (int)(ilogb(magnitude) * (M_LN2 / M_LN10) + 64) - 64;
        digits = nine_digits(magnitude, exponent);
        if (digits >= 1000000000)
            digits = nine_digits(magnitude, ++exponent);
    }
    line[0] = signbit(value) ? '-' : ' ';
    for (int place = 10; place > 2; place--, digits /= 10)
        line[place] = (char)('0' + digits % 10);
    line[1] = (char)('0' + digits);
    line[2] = '.';
    line[11] = 'e';
    line[12] = exponent < 0 ? '-' : '+';
    exponent = exponent < 0 ? -exponent : exponent;
    line[13] = (char)('0' + exponent / 10);
    line[14] = (char)('0' + exponent % 10);
    line[15] = '\n';
}

size_t whole_line_size(uint64_t largest)
{
    size_t size = 2;
    for (; largest >= 10; largest /= 10)
        size++;
    return size;
}

void whole_line(uint64_t value, char *line, size_t size)
{
    line[--size] = '\n';
    do {
        line[--size] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    memset(line, ' ', size);
}
