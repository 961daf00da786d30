/* A walk over pairs of cells. A cell no wider than the linking length is one group without a look at its
 * particles, and two cells that are each one group need only one link. So dense cores take linear time. */
#include "halos/friends.h"

#include "cpu/cpu.h"
#include "halos/gaps.h"

#include <stdlib.h>

/* A branch is a task for one thread. */
enum { BRANCH_CAPACITY = 4096, PARTICLES_PER_CHUNK = 1 << 15 };

typedef struct {
    const Friends *friends;
    uint32_t *branches, branch_count;
} Linking;

/* Particles that may have friends in another leaf. */
typedef struct {
    double positions[LEAF_CAPACITY][3];
    uint32_t roots[LEAF_CAPACITY], count;
} Candidates;

static const double no_shift[3];

static void list_candidates(const Friends *friends, const Box *box, const double shift[3], const Box *other,
                            Candidates *list)
{
    const Body *bodies = friends->scene->now.bodies + box->link;
    uint32_t near = 0;
    for (uint32_t body = 0; body < distinct_count(box); body++) {
        double position[3];
        move_point(bodies[body].position, shift, position);
        near |= (uint32_t)(least_between2(position, position, other) <= friends->length2) << body;
    }
    for (list->count = 0; near; near &= near - 1, list->count++) {
        uint32_t body = (uint32_t)__builtin_ctz(near);
        move_point(bodies[body].position, shift, list->positions[list->count]);
        list->roots[list->count] = root_of(friends->parents, box->link + body);
    }
}

/* `moved` is the first leaf after the shift. */
static void link_leaves(const Friends *friends, const Box *first, const Box *moved, const Box *second,
                        const double shift[3])
{
    Candidates here, there;
    list_candidates(friends, first, shift, second, &here);
    if (here.count == 0)
        return;
    list_candidates(friends, second, no_shift, moved, &there);
    for (uint32_t one = 0; one < here.count; one++) {
        uint32_t root = root_of(friends->parents, here.roots[one]);
        for (uint32_t other = 0; other < there.count; other++)
            if (there.roots[other] != root &&
                between_points2(here.positions[one], there.positions[other]) <= friends->length2)
                root = there.roots[other] = unite(friends->parents, root, there.roots[other]);
    }
}

static void link_cells(const Friends *friends, uint32_t first, uint32_t second, const double shift[3])
{
    const Box *boxes = friends->scene->search.boxes, *one = &boxes[first], *other = &boxes[second];
    Box moved;
    move_point(one->low, shift, moved.low);
    move_point(one->high, shift, moved.high);
    if (least_between2(moved.low, moved.high, other) > friends->length2)
        return;
    uint32_t delegate = friends->delegates[first], other_delegate = friends->delegates[second];
    if (delegate != NOWHERE && other_delegate != NOWHERE) {
        if (root_of(friends->parents, delegate) == root_of(friends->parents, other_delegate))
            return;
        if (most_between2(moved.low, moved.high, other) <= friends->length2) {
            unite(friends->parents, delegate, other_delegate);
            return;
        }
    }
    if (one->count > 0 && other->count > 0) {
        link_leaves(friends, one, &moved, other, shift);
        return;
    }
    bool opens_first = other->count > 0 || (one->count == 0 && between_points2(one->low, one->high) >
                                                                   between_points2(other->low, other->high));
    for (uint32_t child = 0; child < 2; child++)
        link_cells(friends, opens_first ? one->link + child : first,
                   opens_first ? second : other->link + child, shift);
}

static bool is_clique(const Friends *friends, const Box *box)
{
    return between_points2(box->low, box->high) <= friends->length2;
}

/* Returns the delegate. No other thread is at work on these particles. */
static uint32_t link_within_leaf(const Friends *friends, const Box *box)
{
    const Body *bodies = friends->scene->now.bodies + box->link;
    uint32_t groups[LEAF_CAPACITY], group_count = 0; /* each a bit for each particle */
    for (uint32_t one = 0; one < box->count; one++) {
        uint32_t near = 0, group = UINT32_C(1) << one, kept = 0;
        for (uint32_t other = 0; other < one; other++)
            near |=
                (uint32_t)(between_points2(bodies[one].position, bodies[other].position) <= friends->length2)
                << other;
        for (uint32_t at = 0; near && at < group_count; at++) {
            uint32_t met = groups[at];
            groups[kept] = met;
            kept += !(met & near);
            group |= met & near ? met : 0;
        }
        group_count = near ? kept : group_count;
        groups[group_count++] = group;
    }
    for (uint32_t at = 0; at < group_count; at++)
        for (uint32_t left = groups[at]; left; left &= left - 1)
            set_parent(friends->parents, box->link + (uint32_t)__builtin_ctz(left),
                       box->link + (uint32_t)__builtin_ctz(groups[at]));
    return group_count == 1 ? box->link : NOWHERE;
}

static uint32_t delegate_of_children(const Friends *friends, const Box *box)
{
    uint32_t first = friends->delegates[box->link], second = friends->delegates[box->link + 1];
    if (first == NOWHERE || second == NOWHERE)
        return NOWHERE;
    if (is_clique(friends, box))
        unite(friends->parents, first, second);
    return root_of(friends->parents, first) == root_of(friends->parents, second) ? first : NOWHERE;
}

static void link_within(const Friends *friends, uint32_t cell)
{
    const Box *box = &friends->scene->search.boxes[cell];
    if (box->count == 0) {
        link_within(friends, box->link);
        link_within(friends, box->link + 1);
        link_cells(friends, box->link, box->link + 1, no_shift);
        friends->delegates[cell] = delegate_of_children(friends, box);
    } else if (is_clique(friends, box)) {
        for (uint32_t index = box->link; index < box->link + box->count; index++)
            set_parent(friends->parents, index, box->link);
        friends->delegates[cell] = box->link;
    } else {
        friends->delegates[cell] = link_within_leaf(friends, box);
    }
}

static bool is_branch(const Scene *scene, uint32_t cell)
{
    return scene->search.boxes[cell].count > 0 || scene->tree.cells[cell].count <= BRANCH_CAPACITY;
}

static void list_branches(Linking *linking, uint32_t cell)
{
    const Scene *scene = linking->friends->scene;
    if (is_branch(scene, cell))
        linking->branches[linking->branch_count++] = cell;
    else
        for (uint32_t child = 0; child < 2; child++)
            list_branches(linking, scene->search.boxes[cell].link + child);
}

static void appoint_above_branches(const Friends *friends, uint32_t cell)
{
    const Box *box = &friends->scene->search.boxes[cell];
    if (is_branch(friends->scene, cell))
        return;
    appoint_above_branches(friends, box->link);
    appoint_above_branches(friends, box->link + 1);
    friends->delegates[cell] = delegate_of_children(friends, box);
}

static void link_within_branch(void *context, size_t number)
{
    const Linking *linking = context;
    link_within(linking->friends, linking->branches[number]);
}

/* With the cells that follow it, and with half of the images: the other pairs are others' work. */
static void link_around_branch(void *context, size_t number)
{
    const Linking *linking = context;
    const Friends *friends = linking->friends;
    uint32_t branch = linking->branches[number];
    for (uint32_t above = branch; above > 0; above = friends->scene->nodes[above].parent)
        if (is_first_child(above))
            link_cells(friends, branch, above + 1, no_shift);
    for (int image = 0; image < friends->shift_count / 2; image++)
        link_cells(friends, branch, 0, friends->shifts[image]);
}

/* Another thread's shortening of a path could undo this, so here none is shortened. */
static void point_at_roots(void *context, Chunk chunk)
{
    Parent *parents = context;
    for (uint32_t index = chunk.begin; index < chunk.end; index++) {
        uint32_t root = parent_of(parents, index);
        while (parent_of(parents, root) != root)
            root = parent_of(parents, root);
        set_parent(parents, index, root);
    }
}

static void list_shifts(Friends *friends, const double period[3])
{
    for (int image = 0; image < MOST_SHIFTS; image++) {
        const int steps[3] = {image / 9 - 1, image / 3 % 3 - 1, image % 3 - 1};
        bool exists = true;
        for (int axis = 0; axis < 3; axis++) {
            friends->shifts[friends->shift_count][axis] = steps[axis] * period[axis];
            exists &= steps[axis] == 0 || period[axis] > 0;
        }
        friends->shift_count += exists;
    }
}

Friends friends_link(const Scene *scene, uint32_t cell_count, double length)
{
    Friends friends = {.scene = scene,
                       .length2 = length * length,
                       .parents = cpu_allocate(scene->count * sizeof(Parent)),
                       .delegates = cpu_allocate(cell_count * sizeof(uint32_t))};
    list_shifts(&friends, scene->search.period);
    if (scene->count == 0)
        return friends;
    Linking linking = {.friends = &friends, .branches = cpu_allocate(cell_count * sizeof(uint32_t))};
    list_branches(&linking, 0);
    whim_parallel_for(linking.branch_count, link_within_branch, &linking);
    appoint_above_branches(&friends, 0);
    whim_parallel_for(linking.branch_count, link_around_branch, &linking);
    cpu_for_chunks(scene->count, PARTICLES_PER_CHUNK, point_at_roots, friends.parents);
    free(linking.branches);
    return friends;
}

void friends_free(Friends *friends)
{
    free(friends->parents);
    free(friends->delegates);
}
