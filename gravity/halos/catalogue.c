#include "halos/catalogue.h"

#include "halos/sets.h"
#include "io/memory.h"

typedef struct {
    uint64_t members, least_id;
    uint32_t first, count; /* its fragments, in the list by group */
} Group;

typedef struct {
    const Fragment *fragments;
    const uint32_t *chosen;
} Parts;

static int by_name(const void *name, const void *fragment)
{
    uint64_t left = *(const uint64_t *)name, right = ((const Fragment *)fragment)->name;
    return (left > right) - (left < right);
}

static uint32_t place_of(const Findings *findings, uint64_t name)
{
    const Fragment *found =
        bsearch(&name, findings->fragments, findings->fragment_count, sizeof *found, by_name);
    if (!found)
        whim_abort("internal error: a link leads to a fragment that no process listed");
    return (uint32_t)(found - findings->fragments);
}

/* Returns a group for each fragment, empty unless that is its first, and lists the fragments by group. */
static Group *join_fragments(const Findings *findings, uint32_t *by_group)
{
    uint32_t count = (uint32_t)findings->fragment_count;
    Group *groups = allocate(count, sizeof *groups);
    if (count == 0)
        return groups;
    Parent *parents = allocate(count, sizeof *parents);
    for (uint32_t at = 0; at < count; at++)
        set_parent(parents, at, at);
    for (const Link *link = findings->links; link < findings->links + findings->link_count; link++)
        unite(parents, place_of(findings, link->names[0]), place_of(findings, link->names[1]));

    for (uint32_t at = 0; at < count; at++) {
        const Halo *sums = &findings->fragments[at].sums;
        Group *group = &groups[root_of(parents, at)];
        group->least_id = group->count++ == 0 ? sums->least_id : LESSER(group->least_id, sums->least_id);
        group->members += sums->members;
    }
    for (uint32_t at = 0, listed = 0; at < count; at++) {
        groups[at].first = listed;
        listed += groups[at].count;
        groups[at].count = 0;
        Group *group = &groups[root_of(parents, at)];
        by_group[group->first + group->count++] = at;
    }
    free(parents);
    return groups;
}

static int by_rank(const void *first, const void *second)
{
    const Group *left = first, *right = second;
    if (left->members != right->members)
        return left->members > right->members ? -1 : 1;
    return (left->least_id > right->least_id) - (left->least_id < right->least_id);
}

static inline Halo fragment_as_part(const void *context, size_t at)
{
    const Parts *parts = context;
    return parts->fragments[parts->chosen[at]].sums;
}

Catalogue catalogue_of(const Findings *findings)
{
    if (findings->fragment_count > INT32_MAX)
        whim_abort("%zu groups are too many to number; ask for more members", findings->fragment_count);
    uint32_t *by_group = allocate(findings->fragment_count, sizeof *by_group);
    Group *groups = join_fragments(findings, by_group);
    Catalogue catalogue = {.numbers = allocate(findings->fragment_count, sizeof *catalogue.numbers)};
    for (size_t at = 0; at < findings->fragment_count; at++)
        if (groups[at].count > 0 && groups[at].members >= findings->least_members)
            groups[catalogue.count++] = groups[at];
    qsort(groups, catalogue.count, sizeof *groups, by_rank);

    catalogue.halos = allocate(catalogue.count, sizeof *catalogue.halos);
    for (uint32_t at = 0; at < catalogue.count; at++) {
        Parts parts = {findings->fragments, by_group + groups[at].first};
        catalogue.halos[at] = halo_of_parts(groups[at].count, fragment_as_part, &parts, findings->period);
        for (uint32_t part = 0; part < groups[at].count; part++)
            catalogue.numbers[parts.chosen[part]] = at + 1;
    }
    free(groups);
    free(by_group);
    return catalogue;
}

void catalogue_free(Catalogue *catalogue)
{
    free(catalogue->halos);
    free(catalogue->numbers);
}
