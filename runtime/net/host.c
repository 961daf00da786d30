#include "net/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A worker's queue takes under 1 MiB. The rest is for growth, and for other users of the directory. */
constexpr uint64_t FILE_ROOM_PER_WORKER = UINT64_C(4) << 20;

static uint64_t inode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

/* A /proc that was mounted for another PID namespace has this process under another number. */
static bool is_open_through_proc(void)
{
    char number[16] = "";
    return readlink("/proc/self", number, sizeof number - 1) > 0 && strtol(number, NULL, 10) == getpid() &&
           prctl(PR_GET_DUMPABLE) == 1;
}

static uint64_t file_room(void)
{
    struct statvfs space;
    if (!is_open_through_proc() || access(SHARED_FILES, W_OK) != 0 || statvfs(SHARED_FILES, &space) != 0)
        return 0;
    return (uint64_t)space.f_bavail * space.f_frsize;
}

static void read_boot_id(Host *host)
{
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file)
        return;
    if (!fgets(host->boot_id, sizeof host->boot_id, file))
        host->boot_id[0] = '\0';
    fclose(file);
}

void host_identify(Host *host)
{
    read_boot_id(host);
    gethostname(host->name, sizeof host->name - 1);
    host->ipc_namespace = inode_of("/proc/self/ns/ipc");
    host->network_namespace = inode_of("/proc/self/ns/net");
    host->pid_namespace = inode_of("/proc/self/ns/pid");
    host->user_namespace = inode_of("/proc/self/ns/user");
    host->user = geteuid();
    host->group = getegid();
    host->file_room = file_room();
}

static bool have_one_name(const Host *one, const Host *other)
{
    return strcmp(one->name, other->name) == 0;
}

bool hosts_share_cores(const Host *one, const Host *other)
{
    return strcmp(one->boot_id, other->boot_id) == 0 && (one->boot_id[0] || have_one_name(one, other));
}

static bool look_alike_to_ucx(const Host *one, const Host *other)
{
    return hosts_share_cores(one, other) && one->ipc_namespace == other->ipc_namespace;
}

/* UCX's wake-ups do not cross network namespaces, and machines restored from one snapshot share a boot id. */
static bool are_really_alike(const Host *one, const Host *other)
{
    return one->network_namespace == other->network_namespace && have_one_name(one, other);
}

static bool may_open_each_others_files(const Host *one, const Host *other)
{
    return one->pid_namespace == other->pid_namespace && one->user_namespace == other->user_namespace &&
           one->user == other->user && one->group == other->group;
}

bool hosts_are_kin(const Host *one, const Host *other)
{
    return look_alike_to_ucx(one, other) && are_really_alike(one, other) &&
           may_open_each_others_files(one, other);
}

Neighbourhood host_survey(const Host *own, const Host *hosts, int rank_count, int worker_count)
{
    int neighbours = 0;
    uint64_t room = UINT64_MAX;
    for (const Host *other = hosts; other < hosts + rank_count; other++) {
        if (!look_alike_to_ucx(own, other))
            continue;
        if (!are_really_alike(own, other))
            return (Neighbourhood){.sharing = SHARE_NOTHING};
        neighbours++;
        uint64_t their_room = may_open_each_others_files(own, other) ? other->file_room : 0;
        room = their_room < room ? their_room : room;
    }
    bool files_fit = room >= FILE_ROOM_PER_WORKER * neighbours * worker_count;
    return (Neighbourhood){neighbours == rank_count, files_fit ? SHARE_BY_FILE : SHARE_BY_SEGMENT};
}
