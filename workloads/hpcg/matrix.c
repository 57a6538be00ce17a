#include "hpcg/matrix.h"

matrix matrix_of_grid(matrix_kind kind, grid size)
{
    uint32_t points = size.z * size.y * size.x;
    matrix m = {kind, points, points, points / 8, .grid = size};
    if (kind == MATRIX_RESTRICTION)
        m.rows /= 8;
    if (kind == MATRIX_PROLONGATION)
        m.columns /= 8;
    if (kind == MATRIX_STENCIL)
        m.nonzeros = (3 * (uint64_t)size.z - 2) * (3 * size.y - 2) * (3 * size.x - 2);
    for (int32_t i = 0; i < STENCIL_POINTS; i++)
        m.offsets[i] =
            ((i / 9 - 1) * (int32_t)size.y + i / 3 % 3 - 1) * (int32_t)size.x + i % 3 - 1;
    return m;
}

static grid point_at(grid size, uint32_t index)
{
    uint32_t line = index / size.x;
    return (grid){line / size.y, line % size.y, index % size.x};
}

static void get_stencil_row(const matrix *m, uint32_t index, matrix_row *out)
{
    static const double inner[STENCIL_POINTS] = {
        -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, STENCIL_DIAGONAL,
        -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    grid size = m->grid;
    grid at = point_at(size, index);
    if (at.x > 0 && at.x + 1 < size.x && at.y > 0 && at.y + 1 < size.y && at.z > 0 &&
        at.z + 1 < size.z) {
        for (int i = 0; i < STENCIL_POINTS; i++)
            out->own_columns[i] = index + (uint32_t)m->offsets[i];
        out->count = STENCIL_POINTS;
        out->values = inner;
        return;
    }
    for (uint32_t i = 0; i < STENCIL_POINTS; i++) {
        /* Unsigned, so a coordinate of -1 is past the end too. */
        if (at.z + i / 9 - 1 >= size.z || at.y + i / 3 % 3 - 1 >= size.y ||
            at.x + i % 3 - 1 >= size.x)
            continue;
        out->own_columns[out->count] = index + (uint32_t)m->offsets[i];
        out->own_values[out->count++] = inner[i];
    }
}

void matrix_get_row(const matrix *m, uint32_t index, matrix_row *out)
{
    if (m->kind == MATRIX_STORED) {
        out->count = m->starts[index + 1] - m->starts[index];
        out->columns = m->indices + m->starts[index];
        out->values = m->values + m->starts[index];
        return;
    }
    out->count = 0;
    out->columns = out->own_columns;
    out->values = out->own_values;
    if (m->kind == MATRIX_STENCIL) {
        get_stencil_row(m, index, out);
        return;
    }
    grid fine = m->grid;
    grid coarse = {fine.z / 2, fine.y / 2, fine.x / 2};
    grid at = point_at(m->kind == MATRIX_RESTRICTION ? coarse : fine, index);
    out->own_values[0] = 1;
    out->count = m->kind == MATRIX_RESTRICTION || (at.z | at.y | at.x) % 2 == 0;
    out->own_columns[0] = m->kind == MATRIX_RESTRICTION
                              ? 2 * ((at.z * fine.y + at.y) * fine.x + at.x)
                              : (at.z / 2 * coarse.y + at.y / 2) * coarse.x + at.x / 2;
}
