/* Getting ready for a search: this process's boxes, and the others' outlines. */
#include "engine/search.h"
#include "kernel/outline.h"

#include <string.h>

static void fill_boxes(Engine *self)
{
    Scene *scene = &self->scene;
    engine_empty_room(self); /* every evaluation finds the moments anew */
    scene->search.boxes = engine_borrow(self, STORE_BOXES, self->cell_count * sizeof(Box));
    scene->search.reaches2 = engine_borrow(self, STORE_REACHES, scene->count * sizeof(float));
    scene->search.bodies = scene->now.bodies;
    engine_run(self, KERNEL_fill_box, self->cell_count);
    self->inquiry.when_boxed(self);
}

static void confirm_tree(Engine *self)
{
    if (engine_confirm_tree(self))
        fill_boxes(self);
    else
        engine_then(self, confirm_tree);
}

void engine_start_search(Engine *self, const double period[3], Step next)
{
    memcpy(self->scene.search.period, period, sizeof self->scene.search.period);
    self->inquiry.when_boxed = next;
    self->inquiry.is_every_substep = false;
    if (self->has_forks) {
        fill_boxes(self);
        return;
    }
    engine_prepare_tree(self, true);
    engine_then(self, confirm_tree);
}

static void send_outline(Engine *self)
{
    for (int rank = 0; rank < whim_rank_count(); rank++)
        if (rank != whim_rank())
            engine_mail_copy(self, rank, self->inquiry.outline_mail, self->outgoing);
    whim_buffer_free(self->outgoing.data);
    engine_await_mail(self, self->inquiry.outline_mail, self->inquiry.when_outlined);
}

static void download_outline(Engine *self)
{
    size_t boxes = self->scene.tree.root_count + self->backend->status->outlined_cells;
    engine_download_then(self, self->scene.search.outline, boxes * sizeof(Box), send_outline);
}

void engine_swap_outlines(Engine *self, Mail kind, Step next)
{
    Search *search = &self->scene.search;
    self->inquiry.outline_mail = kind;
    self->inquiry.when_outlined = next;
    search->outline = engine_store(self, STORE_OUTLINE, LESSER(self->cell_count, MOST_REGIONS) * sizeof(Box));
    CLEAR_STATUS(self, outlined_cells);
    engine_run(self, KERNEL_open_box_for_outline, self->cell_count);
    engine_run(self, KERNEL_copy_box_to_outline, self->cell_count);
    engine_then(self, download_outline);
}

bool engine_upload_outline(Engine *self, Parcel outline)
{
    if (outline.size == 0)
        return false;
    self->scene.search.outline = engine_store(self, STORE_OUTLINE, outline.size);
    engine_copy(self, self->scene.search.outline, outline.data, outline.size);
    return true;
}
