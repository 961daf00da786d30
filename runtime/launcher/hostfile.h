/* Reads a host file or a charmrun nodelist; doc/launching.md has the format. */
#ifndef WHIM_LAUNCHER_HOSTFILE_H
#define WHIM_LAUNCHER_HOSTFILE_H

typedef struct {
    char *name;
    char *shell; /* NULL if the file names none */
    long slots;
} HostEntry;

typedef struct {
    HostEntry *entries; /* each name once, in order of first mention */
    int count;
} HostFile;

/* Returns at least one host. On a mistake, names the line and exits with status 2. */
HostFile hostfile_read(const char *path);
void hostfile_free(HostFile *file);

/* Shares out blocks of ranks in proportion to slots. A host's block ends where the next one's begins, and
 * `host` may be one past the last. */
int hostfile_first_rank(const HostFile *file, int host, int rank_count);

#endif
