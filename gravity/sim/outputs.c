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

Path checkpoint_path(const Settings *settings)
{
    return prefixed(settings, CHECKPOINT_SUFFIX);
}

static bool refuse_existing(const Path *path, Failure *failure)
{
    return FAIL(failure, "%s: exists already; set bOverwrite=1 to replace it, or choose another achOutName",
                path->text);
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
        return refuse_existing(&path, failure);
    return file_check_replaceable(path.text, failure);
}

bool outputs_check_step(const Settings *settings, const char *param_path, uint64_t step, Failure *failure)
{
    const char *suffixes[MOST_SUFFIXES];
    size_t count = snapshot_suffixes(&settings->output, suffixes);
    for (size_t i = 0; i < count; i++)
        if (!check_existing(settings, param_path, snapshot_path(settings, step, suffixes[i]),
                            settings->overwrites, failure))
            return false;
    return true;
}

typedef bool FileVisitor(const Settings *settings, const char *param_path, const Path *found, uint64_t step,
                         Failure *failure);

/* Visits what is named like a step's file. It goes through the folder rather than the steps, of which there
 * may be billions. */
static bool visit_files(const Settings *settings, const char *param_path, FileVisitor *visit,
                        Failure *failure)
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
        if (strncmp(entry->d_name, stem, strlen(stem)) == 0) {
            const char *dot = entry->d_name + strlen(stem) - 1;
            Path found = prefixed(settings, dot);
            ok = visit(settings, param_path, &found, strtoull(dot + 1, nullptr, 10), failure);
        }
    closedir(listing);
    return ok;
}

static bool check_snapshot(const Settings *settings, const char *param_path, const Path *, uint64_t step,
                           Failure *failure)
{
    return !has_snapshot(settings, step) || outputs_check_step(settings, param_path, step, failure);
}

static bool remove_draft(const Settings *settings, const char *, const Path *found, uint64_t step, Failure *)
{
    const char *suffixes[MOST_SUFFIXES];
    size_t count = snapshot_suffixes(&settings->output, suffixes);
    if (!file_is_same(found->text, settings->input_path))
        for (size_t i = 0; i < count; i++)
            draft_remove_leftover(found->text, snapshot_path(settings, step, suffixes[i]).text);
    return true;
}

void outputs_remove_drafts(const Settings *settings)
{
    if (settings->writes_snapshots && (settings->overwrites || settings->appends_to_log))
        visit_files(settings, nullptr, remove_draft, &(Failure){});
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

/* An empty folder may be the user's link to another disk. */
static bool check_checkpoints(const Settings *settings, bool may_change, Failure *failure)
{
    Path path = checkpoint_path(settings);
    struct stat status;
    if (!may_checkpoint(settings) || lstat(path.text, &status) != 0)
        return true;
    DIR *listing = access(path.text, W_OK | X_OK) == 0 ? opendir(path.text) : nullptr;
    if (!listing)
        return FAIL_ERRNO(failure, path.text, "write checkpoints there");
    bool is_empty = true;
    for (const struct dirent *entry; is_empty && (entry = readdir(listing));)
        is_empty = entry->d_name[0] == '.';
    closedir(listing);
    if (is_empty || may_change || file_is_same(path.text, settings->restart_path))
        return true;
    refuse_existing(&path, failure);
    failure_append(failure, "; --restart goes on from it");
    return false;
}

bool outputs_check(const Settings *settings, const char *param_path, Failure *failure)
{
    bool log_may_change = settings->overwrites || settings->appends_to_log;
    return check_folder(settings, failure) && check_checkpoints(settings, log_may_change, failure) &&
           visit_files(settings, param_path, check_snapshot, failure) &&
           check_existing(settings, param_path, log_path(settings), log_may_change, failure);
}
