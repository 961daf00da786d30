/* One sweep advances a block along one axis, a tile of cells at a time. The lines of cells along the axis,
 * each with its two halos, are laid end to end as rows, and a tile is some rows by a few columns. Each stage
 * below is for one cell `t` of a tile, and must be done for all before the next begins. */
#ifndef CLOUDWIND_SWEEP_H
#define CLOUDWIND_SWEEP_H

#include "fields.h"

enum { TILE = 256, WIDE_TILE_SHIFT = 3 }; /* eight columns fill a cache line */

typedef struct {
    Rules rules;
    int axis, shift; /* a tile has 1 << shift columns */
    View view;
    unsigned rows; /* of a line with its halos */
    size_t fields, tiles_across, tiles;
    const double *from, *faces[2];
    double *to;
    uint64_t *fastest; /* if given, it is raised to the bits of the fastest signal */
} Sweep;

/* It fits a CPU's nearest caches, and a GPU's shared memory. Some arrays serve twice. */
typedef struct {
    double held[FIRST_SCALAR][TILE], gas[FIRST_SCALAR][TILE], volume[TILE];
    union {
        double lower[FIRST_SCALAR][TILE], flux[FIRST_SCALAR][TILE]; /* through the lower face */
    };
    union {
        double upper[FIRST_SCALAR][TILE];
        struct {
            double speed[TILE], scalar[TILE], share[TILE], scalar_flux[TILE];
        };
    };
} Tile;

#define GET(Type, rows, t) ((Type){(rows)[0][t], (rows)[1][t], (rows)[2][t], (rows)[3][t], (rows)[4][t]})

PORTABLE void put_gas(double (*rows)[TILE], int t, Gas gas)
{
    rows[0][t] = gas.density, rows[1][t] = gas.u, rows[2][t] = gas.v, rows[3][t] = gas.w;
    rows[4][t] = gas.pressure;
}

PORTABLE void put_amounts(double (*rows)[TILE], int t, Amounts amounts)
{
    put_gas(rows, t, (Gas){amounts.mass, amounts.p, amounts.q, amounts.r, amounts.energy});
}

/* Whether cell `t` has `rows` rows of its tile before it, and `rows_after` after it. */
PORTABLE bool has_margin(const Sweep *sweep, int t, int rows, int rows_after)
{
    return t >= rows << sweep->shift && t < TILE - (rows_after << sweep->shift);
}

/* Where a tile begins. */
typedef struct {
    size_t line, row, column;
} Corner;

PORTABLE Corner corner_of(const Sweep *sweep, size_t tile)
{
    size_t row = tile / sweep->tiles_across * ((TILE >> sweep->shift) - 2 * HALO);
    return (Corner){row / sweep->rows, row % sweep->rows, tile % sweep->tiles_across << sweep->shift};
}

/* A cell's first field. */
typedef struct {
    const double *from;
    size_t pitch; /* to its next field */
    double *to;   /* NULL if this tile does not update it */
} Place;

PORTABLE Place place_of(const Sweep *sweep, Corner corner, int t)
{
    View view = sweep->view;
    size_t line = corner.line, column = corner.column + (t & ((1 << sweep->shift) - 1));
    unsigned row = (unsigned)corner.row + (t >> sweep->shift), rows = sweep->rows;
    if (row >= rows) {
        line += row / rows;
        row %= rows;
    }
    size_t cells = view.lines * view.length * view.width;
    if (line >= view.lines || column >= view.width)
        return (Place){sweep->from, cells, nullptr}; /* any real gas will do */
    if (row < HALO || row >= rows - HALO) {
        const double *face = row < HALO ? sweep->faces[0] : sweep->faces[1];
        size_t layer = row < HALO ? row : row - (rows - HALO);
        return (Place){face + (line * HALO + layer) * view.width + column, view.lines * HALO * view.width,
                       nullptr};
    }
    size_t cell = (line * view.length + row - HALO) * view.width + column;
    return (Place){sweep->from + cell, cells, has_margin(sweep, t, HALO, HALO) ? sweep->to + cell : nullptr};
}

/* In a tile, the momentum along the axis comes first. */
PORTABLE int field_in(const Sweep *sweep, int row)
{
    return row == MASS || row == ENERGY ? row : MOMENTUM + (sweep->axis + row - MOMENTUM) % 3;
}

PORTABLE void load_gas(const Sweep *sweep, Tile *tile, int t, Place place)
{
    UNROLL
    for (int row = 0; row < FIRST_SCALAR; row++)
        tile->held[row][t] = place.from[field_in(sweep, row) * place.pitch];
}

PORTABLE void find_gas(const Sweep *sweep, Tile *tile, int t)
{
    tile->volume[t] = 1 / tile->held[MASS][t];
    put_gas(tile->gas, t, gas_of(GET(Amounts, tile->held, t), tile->volume[t], sweep->rules));
}

/* Needs a margin of one row on each side. */
PORTABLE void find_edges(const Sweep *sweep, Tile *tile, int t)
{
    int next = 1 << sweep->shift;
    Edges edges = edges_of(GET(Gas, tile->gas, t - next), GET(Gas, tile->gas, t),
                           GET(Gas, tile->gas, t + next), tile->volume[t], sweep->rules);
    put_gas(tile->lower, t, edges.lower);
    put_gas(tile->upper, t, edges.upper);
}

/* Needs two rows before and one after. */
PORTABLE void find_flux(const Sweep *sweep, Tile *tile, int t)
{
    Gas left = GET(Gas, tile->upper, t - (1 << sweep->shift));
    put_amounts(tile->flux, t, flux_between(left, GET(Gas, tile->lower, t), sweep->rules));
}

/* Needs two rows on each side. */
PORTABLE void update_gas(const Sweep *sweep, Tile *tile, int t)
{
    Amounts in = GET(Amounts, tile->flux, t), out = GET(Amounts, tile->flux, t + (1 << sweep->shift));
    put_amounts(tile->held, t, updated(GET(Amounts, tile->held, t), in, out, sweep->rules));
}

PORTABLE void find_speed(const Sweep *sweep, Tile *tile, int t)
{
    tile->speed[t] = fabs(signal_speed(GET(Amounts, tile->held, t), sweep->rules));
}

PORTABLE void store_gas(const Sweep *sweep, const Tile *tile, int t, Place place)
{
    UNROLL
    for (int row = 0; row < FIRST_SCALAR; row++)
        place.to[field_in(sweep, row) * place.pitch] = tile->held[row][t];
}

/* Then the same for each scalar, which goes where the mass goes. */

PORTABLE void load_scalar(Tile *tile, int t, double amount)
{
    tile->scalar[t] = amount;
    tile->share[t] = amount * tile->volume[t];
}

PORTABLE void find_scalar_flux(const Sweep *sweep, Tile *tile, int t)
{
    int next = 1 << sweep->shift;
    double mass = tile->flux[MASS][t];
    double far_left = tile->share[t - 2 * next], left = tile->share[t - next];
    double right = tile->share[t], far_right = tile->share[t + next];
    double u_left = tile->gas[MOMENTUM][t - next], u_right = tile->gas[MOMENTUM][t];
    bool up = mass > 0;
    tile->scalar_flux[t] =
        mass * share_at_face(up ? far_left : left, up ? left : right, up ? right : far_right,
                             up ? u_left : u_right, up, sweep->rules);
}

PORTABLE void store_scalar(const Sweep *sweep, const Tile *tile, int t, Place place, size_t field)
{
    double gain = tile->scalar_flux[t] - tile->scalar_flux[t + (1 << sweep->shift)];
    place.to[field * place.pitch] = tile->scalar[t] + sweep->rules.ratio * gain;
}

#endif
