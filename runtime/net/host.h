/* Which ranks are on one host. A name does not tell: containers and cloned systems repeat it. */
#ifndef WHIM_NET_HOST_H
#define WHIM_NET_HOST_H

#include <limits.h>
#include <stdint.h>

#define SHARED_FILES "/dev/shm"

/* Where a process runs. What cannot be learnt stays zero. */
typedef struct {
    char boot_id[40];
    char name[HOST_NAME_MAX + 1];
    uint64_t ipc_namespace, network_namespace, pid_namespace, user_namespace;
    uint32_t user, group;
    uint64_t file_room; /* bytes free in /dev/shm; 0 if other processes cannot open our files through /proc */
} Host;

/* UCX shares memory as files that only their user can open, or as System V segments, which need less. */
typedef enum { SHARE_BY_FILE, SHARE_BY_SEGMENT, SHARE_NOTHING } Sharing;

/* The ranks that a rank can share memory and loopback with. */
typedef struct {
    bool whole_job;
    Sharing sharing; /* all of them reach the same answer */
} Neighbourhood;

/* `host` must be zeroed. */
void host_identify(Host *host);
bool hosts_share_cores(const Host *one, const Host *other);
/* Nothing stands between them: no namespace and no difference of user. */
bool hosts_are_kin(const Host *one, const Host *other);
/* `hosts` has one entry for each rank. */
Neighbourhood host_survey(const Host *own, const Host *hosts, int rank_count, int worker_count);

#endif
