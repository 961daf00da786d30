/* The far lattice of a periodic box: from each process's moments to the series that its particles evaluate.
 */
#include "kernel/lattice.h"
#include "engine/state.h"

/* A row takes whole batches on any back end, and a GPU sums about this many rows at once. */
enum { ROW_GRAIN = 256, MOST_ROWS = 1536 };

/* Forces that are too faint for floats may also be so for the usual series. */
static int wanted_degree(const Engine *self)
{
    return lattice_degree_for(is_raised(&self->scene.outlook) ? self->tolerance / 100 : self->tolerance);
}

static void prepare_couplings(Engine *self)
{
    Lattice *lattice = &self->scene.lattice;
    lattice->degree = wanted_degree(self);
    lattice->terms = (uint32_t)SERIES_TERMS(lattice->degree);
    Parcel parcel = parcel_alloc(sizeof(Coupling) * COUPLINGS_PER_TERM(lattice->degree) * lattice->terms);
    ewald_couplings(parcel.data, lattice->degree, LATTICE_HALF_WIDTH);
    Coupling *couplings = engine_store(self, STORE_COUPLINGS, parcel.size);
    engine_upload(self, couplings, parcel);
    lattice->couplings = couplings;
    lattice->series = engine_store(self, STORE_SERIES, engine_lattice_size(self));
}

size_t engine_lattice_size(const Engine *self)
{
    return self->scene.lattice.terms * sizeof(double);
}

static void fold_into_first_row(Engine *self)
{
    Lattice *lattice = &self->scene.lattice;
    for (lattice->stride = 1; lattice->stride < lattice->row_count; lattice->stride *= ROWS_PER_FOLD) {
        uint32_t groups = (lattice->row_count - 1) / (ROWS_PER_FOLD * lattice->stride) + 1;
        engine_run(self, KERNEL_fold_rows, groups * lattice->terms);
    }
    lattice->row_count = 1;
}

void engine_sum_lattice(Engine *self)
{
    Scene *scene = &self->scene;
    Lattice *lattice = &scene->lattice;
    if (scene->period == 0 || scene->count == 0)
        return;
    if (lattice->degree != wanted_degree(self))
        prepare_couplings(self);
    lattice->particles_per_row = (scene->count / (ROW_GRAIN * MOST_ROWS) + 1) * ROW_GRAIN;
    lattice->row_count = (scene->count - 1) / lattice->particles_per_row + 1;
    size_t rows = GREATER(lattice->row_count, (size_t)self->peer_count + 1);
    lattice->rows = engine_store(self, STORE_ROWS, rows * engine_lattice_size(self));
    self->backend->begin_phase(self->backend, PHASE_MOMENTS);
    self->backend->sum_lattice(self->backend, scene);
    fold_into_first_row(self);
}

void engine_add_to_lattice(Engine *self, const double *moments)
{
    Lattice *lattice = &self->scene.lattice;
    if (self->scene.period > 0)
        engine_copy(self, lattice->rows + (size_t)lattice->row_count++ * lattice->terms, moments,
                    engine_lattice_size(self));
}

void engine_couple_lattice(Engine *self)
{
    fold_into_first_row(self);
    engine_run(self, KERNEL_couple_term, self->scene.lattice.terms);
}
