/* Seeded mutations of every kind of input. Each must be read in full, or refused with its name. The
 * sanitizers check the rest. HDF5's bytes belong to its library, so there it is the contents that change.
 * FUZZ_SEED chooses other mutations. */
#include "property.h"
#include "suite.h"

#include "ic/spectrum.h"
#include "io/array.h"
#include "io/gadget.h"
#include "io/memory.h"

constexpr int TRIES = 400;
constexpr size_t LONGEST_FILE = 2048;

static Failure failure;
static int accepted, refused;

static void set_up(void)
{
    enter_scratch_folder();
    const char *chosen = getenv("FUZZ_SEED");
    draws = random_for(chosen ? strtoull(chosen, nullptr, 10) : 1, 0);
    accepted = refused = 0;
}

/* Mutations that always or never did harm would show little. */
static void tear_down(void)
{
    remove_scratch_folder();
    ck_assert_msg(accepted >= 10 && refused >= 10, "%d accepted and %d refused", accepted, refused);
}

static void tally(bool ok)
{
    if (!ok && strncmp(failure.text, "input", strlen("input")) != 0)
        ck_abort_msg("'%s' does not name the input", failure.text);
    ++*(ok ? &accepted : &refused);
}

static bool count_sound(void *context, uint64_t first, size_t count, Record *records, Failure *)
{
    uint64_t *total = context;
    if (first != *total)
        ck_abort_msg("a particle was skipped or repeated");
    for (size_t i = 0; i < count; i++)
        if (!(records[i].traits.mass >= 0 && isfinite(records[i].position[2]) &&
              isfinite(records[i].potential)))
            ck_abort_msg("a bad particle got through");
    *total += count;
    return true;
}

static bool read_snapshot(void)
{
    SnapshotSource source;
    if (!snapshot_open(&source, "input", &failure))
        return false;
    uint64_t total = 0;
    uint64_t count = snapshot_count(&source.header);
    bool ok = snapshot_read(&source, 0, count, count_sound, &total, &failure);
    ck_assert(!ok || total == count);
    return ok;
}

static void save(const char *path, const char *bytes, size_t size)
{
    unlink(path);
    ck_assert(file_create(path, path, bytes, size, &failure));
}

/* Most changes go to the start, where the header is. */
static size_t mutate(char *bytes, size_t size)
{
    static const char scraps[] = "\0\0\0\1\3\4\11\12\x7f\x80\xff\xff\n\r ,;#-e.09";
    for (size_t changes = 1 + below(3); changes > 0 && size > 0; changes--) {
        size_t place = below(below(2) && size > 40 ? 40 : size);
        size_t kind = below(10);
        if (kind == 0)
            size = below(2) ? place : size - size % 4 - (size >= 4 ? 4 : 0);
        else if (kind == 1 && size + 12 <= LONGEST_FILE)
            size += 1 + below(12);
        else
            bytes[place] = kind < 5 ? (char)next_bits(&draws) : PICK(scraps);
    }
    return size;
}

static void fuzz_file(const char *path, bool (*read)(void), int tries)
{
    char good[LONGEST_FILE] = {};
    File file;
    uint64_t size;
    ck_assert(file_open(&file, path, &size, &failure) && size <= LONGEST_FILE);
    ck_assert(file_close(&file, file_read(&file, good, size, 0, &failure), &failure));
    ck_assert_msg(read(), "%s", failure.text);
    for (int i = 0; i < tries; i++) {
        char bytes[LONGEST_FILE];
        memcpy(bytes, good, sizeof bytes);
        save(path, bytes, mutate(bytes, size));
        tally(read());
    }
    save(path, good, size);
}

static bool put_particles(void *, Writer *writer, Failure *cause)
{
    Record records[9];
    for (int i = 0; i < 9; i++)
        records[i] = (Record){{i, 1, 2}, {3, i, 5}, -1, 0, {1, 0.5F, {1, 2, 3}}, (uint64_t)i};
    return writer_put_records(writer, 0, 9, records, cause);
}

static void write_snapshot(Format format, Precision precision)
{
    ck_assert(snapshot_write("input", &(SnapshotHeader){.counts = {2, 3, 4}},
                             &(OutputStyle){.format = format, .precision = precision}, put_particles, nullptr,
                             &failure));
}

START_TEST(tipsy)
{
    write_snapshot(_i % 2 ? FORMAT_NATIVE : FORMAT_TIPSY, (Precision)_i);
    fuzz_file("input", read_snapshot, TRIES);
}

START_TEST(nchilada)
{
    static const char *const paths[] = {"input/gas/mass", "input/dark/pos", "input/star/iord",
                                        "input/star/timeform"};
    write_snapshot(FORMAT_NCHILADA, PRECISION_DOUBLE_POSITIONS);
    for (int i = 0; i < 4; i++)
        fuzz_file(paths[i], read_snapshot, TRIES / 4);
}

static bool read_array(void)
{
    uint64_t values[5];
    return array_read_whole("input", 5, values, &failure);
}

START_TEST(arrays)
{
    static const char text[] = "5\n10\n2\n18446744073709551615\n4\n5\n";
    static const char binary[24] = {0, 0, 0, 5};
    save("input", _i ? binary : text, _i ? sizeof binary : strlen(text));
    fuzz_file("input", read_array, TRIES);
}

static bool read_spectrum(void)
{
    Spectrum spectrum;
    bool ok = spectrum_read(&spectrum, "input", &failure);
    ck_assert(!ok || spectrum_power(&spectrum, 0.3) >= 0);
    free(spectrum.rows);
    return ok;
}

START_TEST(spectra)
{
    static const char text[] = "k P\n# note\n1e-3 100\n0.1, 2.5e3\n1;30\n10\t0.2 7\n";
    save("input", text, strlen(text));
    fuzz_file("input", read_spectrum, TRIES);
}

static const struct {
    const char *group, *name;
    size_t count;
    double values[TYPE_COUNT];
} attributes[] = {
    {"Header", "NumPart_ThisFile", 6, {2, 3, 0, 0, 4, 0}},
    {"Header", "NumPart_Total", 6, {2, 3, 0, 0, 4, 0}},
    {"Header", "MassTable", 6, {0, 1}},
    {"Header", "NumFilesPerSnapshot", 0, {1}},
    {"Header", "Time", 0, {0.5}},
    {"Header", "Redshift", 0, {1}},
    {"Header", "BoxSize", 3, {10, 10, 10}},
    {"Header", "Omega0", 0, {0.3}},
    {"Header", "OmegaLambda", 0, {0.7}},
    {"Header", "HubbleParam", 0, {0.7}},
    {"Units", "UnitLength_in_cm", 0, {3e21}},
    {"Units", "Unit length in cgs (U_L)", 1, {3e24}},
    {"Units", "Unit mass in cgs (U_M)", 1, {2e43}},
    {"Units", "Unit time in cgs (U_t)", 1, {3e19}},
    {"Parameters", "ComovingIntegrationOn", 0, {1}},
    {"Parameters", "SofteningClassOfPartType1", 0, {0}},
    {"Parameters", "SofteningComovingClass0", 0, {0.1}},
    {"Parameters", "GravityConstantInternal", 0, {0}},
};

static void put_attributes(const Hdf5 *hdf5, Hdf5Handle file)
{
    static const double oddities[] = {0, -1, 1, 2, 0.5, 1e-300, 1e300, 0x1p32, 0x1p63, NAN, INFINITY};
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++) {
        if (!hdf5->has(file, attributes[i].group, nullptr))
            ck_assert(hdf5->add_group(file, attributes[i].group));
        double values[40] = {};
        memcpy(values, attributes[i].values, sizeof attributes[i].values);
        size_t change = below(40);
        size_t count = change == 0 ? below(40) : attributes[i].count;
        if (change < 3)
            values[below(count ? count : 1)] = PICK(oddities);
        if (change == 3)
            ck_assert(hdf5->put_text(file, attributes[i].group, attributes[i].name, below(2) ? "1" : "%s"));
        else if (change > 5 || change < 3)
            ck_assert(
                hdf5->put_numbers(file, attributes[i].group, attributes[i].name, NUMBER_F64, values, count));
    }
}

/* Their numbers are zeros. */
static void put_datasets(const Hdf5 *hdf5, Hdf5Handle file, int type)
{
    static const char *const names[] = {"Coordinates",         "Velocities",     "Masses",
                                        "ParticleIDs",         "InternalEnergy", "Metallicity",
                                        "StellarFormationTime"};
    ck_assert(hdf5->add_group(file, name_in_type(type, nullptr).text));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        size_t change = below(100);
        uint64_t rows = change == 0 ? 1 + below(6) : (uint64_t)attributes[0].values[type];
        size_t columns = change == 1 ? 1 + below(4) : i < 2 ? 3 : 1;
        Column column = {.type = (NumberType)below(NUMBER_F64 + 1), .big_endian = below(2)};
        ck_assert(change == 2 ||
                  hdf5->add_dataset(file, name_in_type(type, names[i]).text, rows, columns, &column));
    }
}

START_TEST(hdf5_contents)
{
    const Hdf5 *hdf5 = hdf5_load(&failure);
    ck_assert_msg(hdf5, "%s", failure.text);
    for (int i = 0; i < TRIES / 4; i++) {
        unlink("input");
        Hdf5Handle file = hdf5->create("input");
        put_attributes(hdf5, file);
        for (int type = 0; type < TYPE_COUNT; type++)
            if (attributes[0].values[type] > 0)
                put_datasets(hdf5, file, type);
        ck_assert(hdf5->close(file));
        tally(read_snapshot());
    }
}

int main(void)
{
    TCase *tests = tcase_create("fuzz");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, tipsy, PRECISION_SINGLE, PRECISION_DOUBLE + 1);
    tcase_add_test(tests, nchilada);
    tcase_add_loop_test(tests, arrays, 0, 2);
    tcase_add_test(tests, spectra);
    tcase_add_test(tests, hdf5_contents);
    Suite *suite = suite_create("files");
    suite_add_tcase(suite, tests);
    return run_suite(suite);
}
