#include "ic/spectrum.h"

#include "io/memory.h"
#include "io/text_file.h"

#include <ctype.h>
#include <math.h>

static void append_row(Spectrum *spectrum, SpectrumRow row)
{
    if (spectrum->count >= spectrum->room) {
        spectrum->room = 2 * spectrum->count + 64;
        SpectrumRow *rows = allocate(spectrum->room, sizeof *rows);
        if (spectrum->count)
            memcpy(rows, spectrum->rows, spectrum->count * sizeof *rows);
        free(spectrum->rows);
        spectrum->rows = rows;
    }
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the room is above the count */
    spectrum->rows[spectrum->count++] = row;
}

/* In a row with other separators or quotes, a comma between digits marks decimals or thousands. */
static bool has_comma_in_number(const char *line)
{
    for (const char *comma = strchr(line, ','); comma; comma = strchr(comma + 1, ','))
        if (comma > line && isdigit((unsigned char)comma[-1]) && isdigit((unsigned char)comma[1]))
            return strpbrk(line, " \t;\"") != nullptr;
    return false;
}

static bool parse_row(void *context, char *line, Failure *failure)
{
    Spectrum *spectrum = context;
    cut_text(line, line + strcspn(line, "#"));
    const char *separators = has_comma_in_number(line) ? " \t;\"" : " \t;\",";
    char *rest;
    const char *first = strtok_r(line, separators, &rest);
    const char *second = first ? strtok_r(nullptr, separators, &rest) : nullptr;
    /* Titles may come before the rows. */
    if (!first || (spectrum->count == 0 && isalpha((unsigned char)*first)))
        return true;
    SpectrumRow row;
    if (!second || !parse_number(first, &row.wavenumber) || !parse_number(second, &row.power))
        return FAIL(failure, "expected two numbers like '0.01 2.5e4', but found '%.40s %.40s'", first,
                    second ? second : "");
    if (row.wavenumber <= 0 || row.power < 0)
        return FAIL(failure, "k is %s and P(k) is %s, but neither may be negative, and k must be above 0",
                    first, second);
    if (spectrum->count && row.wavenumber <= spectrum->rows[spectrum->count - 1].wavenumber)
        return FAIL(failure, "k is %s, but must be above that of the row before", first);
    append_row(spectrum, row);
    return true;
}

bool spectrum_read(Spectrum *spectrum, const char *path, Failure *failure)
{
    *spectrum = (Spectrum){};
    return text_file_read(&(LineParser){"a text table of k and P(k)", parse_row, spectrum}, path, failure) &&
           (spectrum->count >= 2 || FAIL(failure, "%s: needs at least two rows of k and P(k)", path));
}

Spectrum spectrum_fitted(const Frame *frame, double spectral_index)
{
    constexpr double warmth = 2.7255 / 2.7; /* of the microwave background */
    double h = frame_little_h(frame);
    double matter = frame->matter * h * h;
    double share = frame->baryons / frame->matter;
    double horizon = h * 44.5 * log(9.83 / matter) / sqrt(1 + 10 * pow(share * matter, 0.75));
    double alpha = 1 - 0.328 * log(431 * matter) * share + 0.38 * log(22.3 * matter) * share * share;
    Spectrum spectrum = {};
    for (int hundredths = -700; hundredths <= 700; hundredths++) {
        double k = pow(10, hundredths / 100.0);
        double shape = frame->matter * h * (alpha + (1 - alpha) / (1 + pow(0.43 * k * horizon, 4)));
        double q = k * warmth * warmth / shape;
        double logarithm = log(2 * M_E + 1.8 * q);
        double transfer = logarithm / (logarithm + (14.2 + 731 / (1 + 62.5 * q)) * q * q);
        append_row(&spectrum, (SpectrumRow){k, pow(k, spectral_index) * transfer * transfer});
    }
    return spectrum;
}

double spectrum_power(const Spectrum *spectrum, double wavenumber)
{
    const SpectrumRow *low = spectrum->rows;
    const SpectrumRow *high = low + spectrum->count - 1;
    while (high - low > 1) {
        const SpectrumRow *middle = low + (high - low) / 2;
        *(middle->wavenumber <= wavenumber ? &low : &high) = middle;
    }
    double along = log(wavenumber / low->wavenumber) / log(high->wavenumber / low->wavenumber);
    along = fmin(fmax(along, 0), 1);
    return pow(low->power, 1 - along) * pow(high->power, along);
}

double spectrum_sigma8(const Spectrum *spectrum)
{
    constexpr int steps = 8192;
    double first = spectrum->rows[0].wavenumber;
    double step = log(spectrum->rows[spectrum->count - 1].wavenumber / first) / steps;
    double variance = 0;
    for (int i = 0; i < steps; i++) {
        double k = first * exp((i + 0.5) * step);
        double x = 8 * k;
        double window = x < 1e-3 ? 1 : 3 * (sin(x) - x * cos(x)) / (x * x * x);
        variance += k * k * k * spectrum_power(spectrum, k) * window * window * step;
    }
    return sqrt(variance / (2 * M_PI * M_PI));
}
