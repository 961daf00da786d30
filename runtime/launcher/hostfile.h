/* Reads a host file or a charmrun nodelist; doc/launching.md has the format. */
#ifndef WHIM_LAUNCHER_HOSTFILE_H
#define WHIM_LAUNCHER_HOSTFILE_H

typedef struct {
    char *name;
    char *shell; /* NULL if the file names none */
    long slots;
    int first_rank, rank_count;
} HostEntry;

typedef struct {
    HostEntry *entries; /* each name once, in order of first mention */
    int count;
} HostFile;

/* Returns at least one host. On a mistake, names the line and exits with status 2. */
HostFile hostfile_read(const char *path);
void hostfile_free(HostFile *file);

/* Gives the hosts consecutive blocks of ranks, in proportion to their slots. */
void hostfile_share_ranks(HostFile *file, int rank_count);

#endif
