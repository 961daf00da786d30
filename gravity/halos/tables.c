#include "halos/tables.h"

#include "io/chunks.h"
#include "io/file.h"
#include "io/memory.h"

#include <inttypes.h>
#include <stdio.h>

enum { FORMAT_VERSION = 1, LONGEST_ROW = 512, BINS_PER_DECADE = 10 };

/* Every row has one length, so that all workers can write. */
typedef int RowPrinter(const void *context, size_t row, char text[LONGEST_ROW]);

typedef struct {
    const char *title, *columns;
    size_t row_count;
    RowPrinter *print_row;
    const void *context;
    File file;
    size_t header_size;
} Table;

static bool write_rows(void *context, size_t first, size_t count, Failure *failure)
{
    const Table *table = context;
    char *text = allocate(count, LONGEST_ROW);
    size_t size = 0;
    for (size_t row = first; row < first + count; row++)
        size += (size_t)table->print_row(table->context, row, text + size);
    bool ok = file_write(&table->file, text, size, table->header_size + first * (size / count), failure);
    free(text);
    return ok;
}

static bool write_table(const char *path, Table table, const Provenance *provenance, Failure *failure)
{
    char header[2 * LONGEST_ROW];
    table.header_size = (size_t)snprintf(
        header, sizeof header,
        "# whimgrav %s, format %d\n# time: %.17g\n# particles: %" PRIu64 "\n# box: %.17g\n# volume: %.17g\n"
        "# linking length: %.17g\n# least members: %" PRIu64 "\n# %s\n",
        table.title, FORMAT_VERSION, provenance->time, provenance->particles, provenance->box,
        provenance->volume, provenance->linking_length, provenance->least_members, table.columns);
    Draft draft;
    if (!draft_begin(&draft, path, header, table.header_size, failure))
        return false;
    bool ok = draft_open(&draft, &table.file, failure) &&
              file_close(&table.file, for_each_chunk(table.row_count, write_rows, &table, failure), failure);
    return draft_finish(&draft, ok, failure);
}

typedef struct {
    const Halo *halos;
    const Units *units;
} Listing;

static int print_halo(const void *context, size_t row, char text[LONGEST_ROW])
{
    const Listing *listing = context;
    const Halo *halo = &listing->halos[row];
    const double *place = halo->position, *motion = halo->velocity;
    double length = listing->units->length, speed = listing->units->velocity;
    return snprintf(
        text, LONGEST_ROW,
        "%10zu %13" PRIu64 " %16.8e %24.16e %24.16e %24.16e %16.8e %16.8e %16.8e %15.8e %15.8e %d\n", row + 1,
        halo->members, halo->mass * listing->units->mass, place[0] * length, place[1] * length,
        place[2] * length, motion[0] * speed, motion[1] * speed, motion[2] * speed,
        sqrt(halo->radius2) * length, sqrt(halo->dispersion2) * speed, spans_box(halo));
}

bool write_halo_table(const char *path, const Catalogue *catalogue, const Provenance *provenance,
                      Failure *failure)
{
    Table table = {.title = "halo catalogue",
                   .columns = "halo members mass x y z vx vy vz radius dispersion spans",
                   .row_count = catalogue->count,
                   .print_row = print_halo,
                   .context = &(Listing){catalogue->halos, &provenance->units}};
    return write_table(path, table, provenance, failure);
}

typedef struct {
    int first_bin;
    uint64_t *counts; /* of the halos in each bin or above */
    double volume;
} MassFunction;

/* Bins are the same for every snapshot, so that two tables can be compared row by row. */
static double mass_of_bin(int bin)
{
    return pow(10, (double)bin / BINS_PER_DECADE);
}

static int bin_of_mass(double mass)
{
    int bin = (int)lround(log10(mass) * BINS_PER_DECADE);
    return mass_of_bin(bin) > mass ? bin - 1 : bin;
}

static int print_bin(const void *context, size_t row, char text[LONGEST_ROW])
{
    const MassFunction *function = context;
    uint64_t count = function->counts[row];
    return snprintf(text, LONGEST_ROW, "%15.8e %10" PRIu64 " %15.8e\n",
                    mass_of_bin(function->first_bin + (int)row), count,
                    function->volume > 0 ? (double)count / function->volume : 0);
}

bool write_mass_function(const char *path, const Catalogue *catalogue, const Provenance *provenance,
                         Failure *failure)
{
    const Halo *end = catalogue->halos + catalogue->count;
    double unit = provenance->units.mass, least = INFINITY, most = 0;
    for (const Halo *halo = catalogue->halos; halo < end; halo++) {
        least = halo->mass > 0 ? fmin(least, halo->mass * unit) : least;
        most = fmax(most, halo->mass * unit);
    }
    int first_bin = most > 0 ? bin_of_mass(least) : 0,
        bins = most > 0 ? bin_of_mass(most) + 1 - first_bin : 0;
    MassFunction function = {first_bin, allocate((size_t)bins, sizeof(uint64_t)), provenance->volume};
    for (const Halo *halo = catalogue->halos; halo < end; halo++)
        if (halo->mass > 0)
            function.counts[bin_of_mass(halo->mass * unit) - first_bin]++;
    for (int bin = bins - 1; bin > 0; bin--)
        function.counts[bin - 1] += function.counts[bin];
    Table table = {.title = "cumulative halo mass function",
                   .columns = "mass halos halos_per_volume",
                   .row_count = (size_t)bins,
                   .print_row = print_bin,
                   .context = &function};
    bool ok = write_table(path, table, provenance, failure);
    free(function.counts);
    return ok;
}
