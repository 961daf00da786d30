#include "sim/outputs.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Path prefixed(const Settings *settings, const char *suffix)
{
    Path path;
    snprintf(path.text, sizeof path.text, "%s%s", settings->output_prefix, suffix);
    return path;
}

Path snapshot_path(const Settings *settings, uint64_t step, const char *suffix)
{
    Path path;
    snprintf(path.text, sizeof path.text, "%s.%06" PRIu64 "%s", settings->output_prefix, step, suffix);
    return path;
}

Path log_path(const Settings *settings)
{
    return prefixed(settings, ".log");
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool check_existing(const Settings *settings, const char *param_path, Path path, bool may_change,
                           Failure *failure)
{
    struct stat file;
    if (stat(path.text, &file) != 0)
        return true;
    if (is_same_file(&file, settings->input_path) || is_same_file(&file, param_path))
        return FAIL(failure, "%s: is this run's input, and would be overwritten; choose another achOutName",
                    path.text);
    if (!may_change)
        return FAIL(failure,
                    "%s: exists already; set bOverwrite=1 to replace it, or choose another achOutName",
                    path.text);
    return file_check_replaceable(path.text, failure);
}

bool outputs_check_step(const Settings *settings, const char *param_path, uint64_t step, Failure *failure)
{
    if (!has_snapshot(settings, step))
        return true;
    return check_existing(settings, param_path, snapshot_path(settings, step, ""), settings->overwrites,
                          failure) &&
           (!settings->writes_accelerations ||
            check_existing(settings, param_path, snapshot_path(settings, step, ACCELERATION_SUFFIX),
                           settings->overwrites, failure));
}

/* Goes through the folder rather than the steps, of which there may be billions. */
static bool check_snapshots(const Settings *settings, const char *param_path, Failure *failure)
{
    Path folder = prefixed(settings, ".");
    char *slash = strrchr(folder.text, '/');
    const char *stem = slash ? slash + 1 : folder.text;
    const char *folder_name = ".";
    if (slash) {
        *slash = '\0';
        folder_name = slash == folder.text ? "/" : folder.text;
    }
    DIR *listing = opendir(folder_name);
    if (!listing)
        return FAIL_ERRNO(failure, folder_name, "look for earlier results");
    bool ok = true;
    for (const struct dirent *entry = readdir(listing); ok && entry; entry = readdir(listing))
        if (strncmp(entry->d_name, stem, strlen(stem)) == 0)
            ok = outputs_check_step(settings, param_path, strtoull(entry->d_name + strlen(stem), NULL, 10),
                                    failure);
    closedir(listing);
    return ok;
}

/* Only a real file shows whether the folder takes writes and names this long. */
static bool check_folder(const Settings *settings, Failure *failure)
{
    Path longest = log_path(settings);
    if (settings->writes_snapshots)
        longest = snapshot_path(settings, settings->timeline.last_step,
                                settings->writes_accelerations ? ACCELERATION_SUFFIX : "");
    Draft probe;
    if (!draft_begin(&probe, longest.text, "", 1, failure))
        return false;
    draft_finish(&probe, false, failure);
    return true;
}

bool outputs_check(const Settings *settings, const char *param_path, Failure *failure)
{
    bool log_may_change = settings->overwrites || settings->appends_to_log;
    return check_folder(settings, failure) && check_snapshots(settings, param_path, failure) &&
           check_existing(settings, param_path, log_path(settings), log_may_change, failure);
}
