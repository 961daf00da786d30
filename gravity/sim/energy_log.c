#include "sim/energy_log.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

double scaled_thermal(const Energies *energies)
{
    return energies->expansion * energies->expansion * energies->thermal;
}

Energies energies_of(const Tally *tally, const Units *units, double expansion, const Energies *before)
{
    double energy = units->mass * units->potential;
    Energies energies = {
        .expansion = expansion,
        .kinetic = tally->kinetic * energy,
        .potential = expansion * tally->potential * energy,
        .virial = expansion * tally->virial * energy,
        .thermal = tally->thermal * energy,
    };
    if (before)
        energies.expansion_work =
            before->expansion_work +
            (expansion - before->expansion) *
                (before->potential / before->expansion + energies.potential / expansion) / 2;
    energies.total =
        energies.kinetic + energies.potential - energies.expansion_work + scaled_thermal(&energies);
    for (int axis = 0; axis < 3; axis++)
        energies.angular_momentum[axis] =
            tally->angular_momentum[axis] * units->mass * units->length * units->velocity;
    return energies;
}

/* Errors stay with the stream, so the first row reports the header's too. */
static void write_header(FILE *file, const Settings *settings, const CommandLine *command,
                         const Params *params)
{
    fprintf(file, "# whimgrav %s\n#", PACKAGE_VERSION);
    for (int i = 0; i < command->argc; i++)
        fprintf(file, " %s", command->argv[i]);
    fprintf(file, "\n# processes: %d\n# threads: %d\n# pieces: %lld\n# force tolerance: %g\n",
            whim_rank_count(), whim_worker_count(), (long long)settings->piece_count, settings->tolerance);
    for (const ParamSpec *spec = param_table; spec < param_table + param_table_size; spec++) {
        const ParamValue *value = params_get(params, spec->name);
        if (spec->support >= PARAM_PINNED)
            continue;
        if (value->text && spec->type == PARAM_TEXT)
            fprintf(file, "# %s: %s\n", spec->name, value->text);
        else if (value->text)
            fprintf(file, "# %s: %.16g\n", spec->name, value->number);
    }
    fprintf(file, "# time redshift TotalEVir TotalE Kinetic Virial Potential TotalECosmo Ethermal Lx Ly Lz "
                  "WallTime\n");
}

static bool read_tail(const File *file, uint64_t size, LogMark *mark, Failure *failure)
{
    *mark = (LogMark){.size = size};
    size_t length = LESSER(size, sizeof mark->tail);
    return file_read(file, mark->tail, length, size - length, failure);
}

bool energy_log_holds(const Path *path, const LogMark *mark)
{
    File file;
    uint64_t size;
    LogMark found;
    Failure ignored;
    return file_open(&file, path->text, &size, &ignored) &&
           file_close(&file, read_tail(&file, mark->size, &found, &ignored), &ignored) &&
           memcmp(found.tail, mark->tail, sizeof found.tail) == 0;
}

bool energy_log_mark(EnergyLog *log, Failure *failure)
{
    File file = {fileno(log->file), log->path.text};
    struct stat status;
    if (fflush(log->file) != 0 || fdatasync(file.descriptor) != 0 || fstat(file.descriptor, &status) != 0)
        return FAIL_ERRNO(failure, file.path, "write");
    return read_tail(&file, (uint64_t)status.st_size, &log->mark, failure);
}

/* The lock stops a second run under the same name, on file systems that have locks. */
static bool claim(const EnergyLog *log, const Settings *settings, Failure *failure)
{
    int descriptor = fileno(log->file);
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(failure, "%s: another run is writing it; choose another achOutName", log->path.text);
    return (settings->appends_to_log && log->mark.size == 0) ||
           ftruncate(descriptor, (off_t)log->mark.size) == 0 || FAIL_ERRNO(failure, log->path.text, "write");
}

bool energy_log_open(EnergyLog *log, const Settings *settings, const CommandLine *command,
                     const Params *params, Failure *failure)
{
    log->path = log_path(settings);
    log->file = fopen(log->path.text, settings->appends_to_log || settings->overwrites ? "a+e" : "w+xe");
    if (!log->file)
        return FAIL_ERRNO(failure, log->path.text, "write");
    if (!claim(log, settings, failure))
        return energy_log_close(log, false, failure);
    write_header(log->file, settings, command, params);
    return true;
}

bool energy_log_row(EnergyLog *log, double time, const Energies *energies, double seconds, Failure *failure)
{
    const double *spin = energies->angular_momentum;
    fprintf(log->file, "%.17g %.17g %.17g %.17g %.17g %.17g %.17g %.17g %.17g %.17g %.17g %.17g %.6g\n", time,
            1 / energies->expansion - 1,
            energies->kinetic + energies->virial - energies->expansion_work + scaled_thermal(energies),
            energies->total, energies->kinetic, energies->virial, energies->potential,
            energies->expansion_work, energies->thermal, spin[0], spin[1], spin[2], seconds);
    return (fflush(log->file) == 0 && !ferror(log->file)) || FAIL_ERRNO(failure, log->path.text, "write");
}

bool energy_log_close(EnergyLog *log, bool ok, Failure *failure)
{
    if (fclose(log->file) != 0 && ok)
        return FAIL_ERRNO(failure, log->path.text, "write");
    return ok;
}
