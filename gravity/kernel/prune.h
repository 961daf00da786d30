/* Copying this process's tree, cut down to what an outline needs. In a periodic box one copy holds the
 * nearest 27 images, each pruned by itself and moved to its place. Sets of images are bit masks. */
#ifndef GRAVITY_KERNEL_PRUNE_H
#define GRAVITY_KERNEL_PRUNE_H

#include "kernel/outline.h"

constexpr uint32_t UNMOVED = 1;
constexpr uint32_t LARGEST_MINOR_CELL = 512;

SHARED uint32_t all_images(const Scene *scene)
{
    return (1U << IMAGE_COUNT(scene)) - 1;
}

/* A process's own copy keeps the unmoved image whole. */
SHARED uint32_t pruned_images(const Scene *scene)
{
    return all_images(scene) - (scene->copy_is_own ? UNMOVED : 0);
}

SHARED uint32_t first_image(uint32_t images)
{
    return (uint32_t)count_bits(~images & (images - 1));
}

/* Opposite images follow each other, so that sums of their pulls stay small and lose less to rounding. */
SHARED void shift_to_image(const Scene *scene, uint32_t image, double position[3])
{
    const uint32_t middle = 13;
    uint32_t digits = image % 2 ? middle + (image + 1) / 2 : middle - image / 2;
    UNROLL
    for (int axis = 0; axis < 3; axis++, digits /= 3)
        position[axis] += ((int)(digits % 3) - 1) * scene->period;
}

/* A cell, as judged for one of the outlines. */
typedef struct {
    uint32_t pruning, cell;
    Opening *openings;
} Case;

SHARED Opening *openings_for(const Scene *scene, uint32_t pruning)
{
    return scene->openings + (size_t)pruning * CELL_ROOM(scene);
}

SHARED Case case_at(const Scene *scene, uint32_t index)
{
    uint32_t pruning = index / CELL_ROOM(scene);
    Case found = {pruning, index - pruning * CELL_ROOM(scene), openings_for(scene, pruning)};
    return found;
}

SHARED uint32_t refusals(const Scene *scene, Case judged, uint32_t images)
{
    const Region *outline = scene->outline + scene->outline_starts[judged.pruning];
    const Cell *cell = &scene->tree.cells[judged.cell];
    const Source source = source_of(cell);
    uint32_t refused = 0;
    for (; images; images &= images - 1) {
        double centre[3] = {cell->centre[0], cell->centre[1], cell->centre[2]};
        shift_to_image(scene, first_image(images), centre);
        if (!outline_accepts(scene->grade, outline, &source, centre))
            refused |= 1U << first_image(images);
    }
    return refused;
}

SHARED bool is_major(const Scene *scene, uint32_t index)
{
    return scene->tree.cells[index].count > LARGEST_MINOR_CELL;
}

/* From the top down each cell would wait for its parent, so there are just two rounds. The first judges all
 * major cells at once, although few are reached. */
SHARED void judge_major_cell(const Scene *scene, uint32_t index)
{
    const Case own = case_at(scene, index);
    if (own.cell < cell_count(scene) && is_major(scene, own.cell))
        own.openings[own.cell].refused = refusals(scene, own, pruned_images(scene));
}

/* The pruned images in which `above` and all its ancestors are refused. */
SHARED uint32_t refused_from(const Scene *scene, const Opening *openings, uint32_t above)
{
    uint32_t images = pruned_images(scene);
    for (; above != NOWHERE && images; above = scene->nodes[above].parent)
        images &= openings[above].refused;
    return images;
}

SHARED void judge_minor_cell(const Scene *scene, uint32_t index)
{
    const Case own = case_at(scene, index);
    if (own.cell >= cell_count(scene) || is_major(scene, own.cell))
        return;
    uint32_t above = own.cell;
    while (above != NOWHERE && !is_major(scene, above))
        above = scene->nodes[above].parent;
    own.openings[own.cell].refused = refusals(scene, own, refused_from(scene, own.openings, above));
}

SHARED uint32_t reserve_copies(const Scene *scene, uint32_t *counter, uint32_t count)
{
    uint32_t first = reserve(counter, count);
    if (first + count > MOST_COPIES)
        raise_flag(&scene->status->flags, FLAG_TOO_MANY_COPIES);
    return first;
}

/* The children or bodies of an opened cell's images follow each other. */
SHARED void open_for_copy(const Scene *scene, uint32_t index)
{
    const Case own = case_at(scene, index);
    if (own.cell >= cell_count(scene))
        return;
    const Cell *cell = &scene->tree.cells[own.cell];
    uint32_t opened = refused_from(scene, own.openings, own.cell);
    if (scene->copy_is_own && !is_leaf(cell))
        opened |= UNMOVED;
    own.openings[own.cell].opened = opened;
    if (opened == 0)
        return;
    CopySize *size = &scene->status->copies[own.pruning];
    uint32_t *counter = is_leaf(cell) ? &size->bodies : &size->cells, each = is_leaf(cell) ? cell->count : 2;
    own.openings[own.cell].link = reserve_copies(scene, counter, each * (uint32_t)count_bits(opened));
}

/* For the copy that is being filled. Only an opened cell has a link. */
SHARED const Opening *opening_of(const Scene *scene, uint32_t index)
{
    return &openings_for(scene, scene->pruning)[index];
}

/* Where one image of a cell has its children or bodies in the copy, or NOWHERE. */
SHARED uint32_t link_in_copy(const Scene *scene, uint32_t index, const Cell *cell, uint32_t image)
{
    uint32_t opened = opening_of(scene, index)->opened;
    uint32_t before = (uint32_t)count_bits(opened & ((1U << image) - 1));
    if (!(opened >> image & 1))
        return is_leaf(cell) && scene->copy_is_own && image == 0 ? cell->link : NOWHERE;
    uint32_t link = opening_of(scene, index)->link;
    if (!is_leaf(cell))
        return scene->pruned.root_count + link + 2 * before;
    return (scene->copy_is_own ? scene->count : 0) + link + cell->count * before;
}

typedef struct __attribute__((aligned(16), may_alias)) {
    uint32_t bits[4];
} Word;

SHARED void copy_image(const Scene *scene, uint32_t index, const Cell *cell, uint32_t image, uint32_t slot)
{
    size_t words = MOMENTS_SIZE(scene->grade) / sizeof(Word);
    for (size_t word = 0; word < words; word++)
        ((Word *)scene->pruned.moments)[slot * words + word] =
            ((const Word *)scene->tree.moments)[index * words + word];
    Cell copy = *cell;
    copy.link = link_in_copy(scene, index, cell, image);
    shift_to_image(scene, image, copy.centre);
    scene->pruned.cells[slot] = copy;
}

SHARED void copy_bodies(const Scene *scene, uint32_t index, const Cell *leaf)
{
    uint32_t opened = opening_of(scene, index)->opened;
    if (opened == 0)
        return;
    Body *copies = &scene->pruned.bodies[link_in_copy(scene, index, leaf, first_image(opened))];
    for (; opened; opened &= opened - 1) {
        double shift[3] = {0, 0, 0};
        shift_to_image(scene, first_image(opened), shift);
        for (uint32_t place = leaf->link; place < leaf->link + leaf->count; place++) {
            const Body body = scene->tree.bodies[place];
            Body moved = {
                {body.position[0] + shift[0], body.position[1] + shift[1], body.position[2] + shift[2]},
                body.mass,
                body.softening};
            *copies++ = moved;
        }
    }
}

SHARED void fill_copy(const Scene *scene, uint32_t index)
{
    const Cell cell = scene->tree.cells[index];
    uint32_t parent = scene->nodes[index].parent, images = all_images(scene), slot = 0, stride = 1;
    if (index > 0) {
        images = opening_of(scene, parent)->opened;
        if (images == 0)
            return;
        slot = scene->pruned.root_count + opening_of(scene, parent)->link + !is_first_child(index);
        stride = 2;
    }
    for (; images; images &= images - 1, slot += stride)
        copy_image(scene, index, &cell, first_image(images), slot);
    if (is_leaf(&cell))
        copy_bodies(scene, index, &cell);
}

/* For each cell of another process's copy, whose links still count from its own beginning. */
SHARED void relink_graft(const Scene *scene, uint32_t index)
{
    const Graft *graft = &scene->graft;
    uint32_t roots = IMAGE_COUNT(scene), shift = graft->first_cell - roots;
    Cell *cell = &scene->sources.cells[index + (index < roots ? graft->first_root : shift)];
    if (cell->link != NOWHERE)
        cell->link += is_leaf(cell) ? graft->first_body : shift;
}

#endif
