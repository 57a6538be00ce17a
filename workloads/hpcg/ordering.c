#include "hpcg/ordering.h"

/* Takes over `class_of`, which becomes the positions. */
static ordering sort_by_class(sw_plan *plan, uint32_t *class_of, uint32_t count)
{
    uint32_t classes = 0;
    for (uint32_t row = 0; row < count; row++)
        classes = MAX(classes, class_of[row] + 1);
    uint32_t *starts = sw_plan_alloc(plan, (classes + 2) * sizeof *starts);
    uint32_t *rows = sw_plan_alloc(plan, count * sizeof *rows);
    for (uint32_t row = 0; row < count; row++)
        starts[class_of[row] + 2]++;
    for (uint32_t c = 2; c <= classes; c++)
        starts[c] += starts[c - 1];
    for (uint32_t row = 0; row < count; row++)
        rows[class_of[row] = starts[class_of[row] + 1]++] = row;
    return (ordering){rows, class_of, classes, starts};
}

ordering order_by_levels(sw_plan *plan, const matrix *m)
{
    uint32_t *level = sw_plan_alloc(plan, m->rows * sizeof *level);
    matrix_row r;
    for (uint32_t row = 0; row < m->rows; row++) {
        matrix_get_row(m, row, &r);
        uint32_t own = level[row];
        uint32_t i = 0;
        for (; i < r.count && r.columns[i] < row; i++)
            own = MAX(own, level[r.columns[i]] + 1);
        /* A later row must not be written before this one has read it. */
        for (; m->kind == MATRIX_STORED && i < r.count; i++)
            level[r.columns[i]] = MAX(level[r.columns[i]], own + 1);
        level[row] = own;
    }
    return sort_by_class(plan, level, m->rows);
}

/* For each row of a stored matrix, the earlier rows that read it. */
typedef struct readers {
    uint32_t *starts, *rows;
} readers;

static readers readers_of(const matrix *m)
{
    readers r = {sw_large_alloc(m->rows + 2, sizeof *r.starts), NULL};
    if (m->kind != MATRIX_STORED)
        return r;
    r.rows = sw_large_alloc(m->nonzeros, sizeof *r.rows);
    for (uint32_t row = 0; row < m->rows; row++)
        for (uint32_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            r.starts[m->indices[i] + 2] += m->indices[i] > row;
    for (uint32_t row = 2; row <= m->rows; row++)
        r.starts[row] += r.starts[row - 1];
    for (uint32_t row = 0; row < m->rows; row++)
        for (uint32_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            if (m->indices[i] > row)
                r.rows[r.starts[m->indices[i] + 1]++] = row;
    return r;
}

ordering order_by_colours(sw_plan *plan, const matrix *m)
{
    uint32_t *colour = sw_plan_alloc(plan, m->rows * sizeof *colour);
    g_autofree uint32_t *barred_for = g_new0(uint32_t, m->rows + 1); /* by colour: a row, plus 1 */
    readers earlier = readers_of(m);
    matrix_row r;
    for (uint32_t row = 0; row < m->rows; row++) {
        matrix_get_row(m, row, &r);
        for (uint32_t i = 0; i < r.count && r.columns[i] < row; i++)
            barred_for[colour[r.columns[i]]] = row + 1;
        for (uint32_t i = earlier.starts[row]; earlier.rows && i < earlier.starts[row + 1]; i++)
            barred_for[colour[earlier.rows[i]]] = row + 1;
        while (barred_for[colour[row]] == row + 1)
            colour[row]++;
    }
    free(earlier.starts);
    free(earlier.rows);
    return sort_by_class(plan, colour, m->rows);
}

uint32_t count_levels(const matrix *m, bool backward)
{
    g_autofree uint32_t *depth = sw_large_alloc(m->rows, sizeof *depth);
    uint32_t deepest = 0;
    matrix_row r;
    /* Rows that the sweep has not reached have a depth of 0. */
    for (uint32_t step = 0; step < m->rows; step++) {
        uint32_t row = backward ? m->rows - 1 - step : step;
        matrix_get_row(m, row, &r);
        uint32_t before = 0;
        for (uint32_t i = 0; i < r.count; i++)
            before = MAX(before, depth[r.columns[i]]);
        depth[row] = before + 1;
        deepest = MAX(deepest, before + 1);
    }
    return deepest;
}
