/* Getting ready for a search. */
#include "engine/search.h"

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
