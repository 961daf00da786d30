#include "sim/outputs.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static bool check_existing(const Settings *settings, const char *param_path, Path path, bool may_change,
                           Failure *failure)
{
    if (access(path.text, F_OK) != 0)
        return true;
    if (file_is_same(path.text, settings->input_path) || (param_path && file_is_same(path.text, param_path)))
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
    const char *suffixes[MOST_SUFFIXES];
    size_t count = snapshot_suffixes(&settings->output, suffixes);
    for (size_t i = 0; i < count; i++)
        if (!check_existing(settings, param_path, snapshot_path(settings, step, suffixes[i]),
                            settings->overwrites, failure))
            return false;
    return true;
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
    const char *suffixes[MOST_SUFFIXES];
    size_t count = settings->writes_snapshots ? snapshot_suffixes(&settings->output, suffixes) : 0;
    for (size_t i = 0; i < count; i++) {
        Path path = snapshot_path(settings, settings->timeline.last_step, suffixes[i]);
        if (strlen(path.text) > strlen(longest.text))
            longest = path;
    }
    return draft_probe(longest.text, failure);
}

bool outputs_check(const Settings *settings, const char *param_path, Failure *failure)
{
    bool log_may_change = settings->overwrites || settings->appends_to_log;
    return check_folder(settings, failure) && check_snapshots(settings, param_path, failure) &&
           check_existing(settings, param_path, log_path(settings), log_may_change, failure);
}
