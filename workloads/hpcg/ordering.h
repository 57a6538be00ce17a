/* Renumberings of a matrix's rows into classes whose rows do not depend on each other. */
#ifndef HPCG_ORDERING_H
#define HPCG_ORDERING_H

#include "hpcg/matrix.h"

/* All zeros is the natural order. */
typedef struct ordering {
    const uint32_t *rows;      /* by position */
    const uint32_t *positions; /* by row */
    uint32_t classes;
    const uint32_t *class_starts;
} ordering;

static inline uint32_t row_at(const ordering *o, uint32_t position)
{
    return o->rows ? o->rows[position] : position;
}

static inline uint32_t position_of(const ordering *o, uint32_t row)
{
    return o->positions ? o->positions[row] : row;
}

/* A sweep in this order gives the natural order's result. */
ordering order_by_levels(sw_plan *plan, const matrix *m);

/* Each row takes the lowest colour that its earlier neighbours lack. */
ordering order_by_colours(sw_plan *plan, const matrix *m);

/* The rows on the longest chain of a forward or a backward sweep. */
uint32_t count_levels(const matrix *m, bool backward);

#endif
