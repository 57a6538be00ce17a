/* Sparse matrices, row by row. Those of HPCG's grids are worked out as needed, and never held. */
#ifndef HPCG_MATRIX_H
#define HPCG_MATRIX_H

#include "swsim/swsim.h"

#include <glib.h>

enum {
    MOST_ROWS = 1 << 25,
    MOST_NONZEROS = 1 << 28,
    STENCIL_POINTS = 27,
    STENCIL_DIAGONAL = 26
};

typedef enum matrix_kind {
    MATRIX_STORED,
    MATRIX_STENCIL,
    MATRIX_RESTRICTION, /* takes every other point along each axis of the grid */
    MATRIX_PROLONGATION /* its transpose */
} matrix_kind;

typedef struct grid {
    uint32_t z, y, x;
} grid;

typedef struct matrix {
    matrix_kind kind;
    uint32_t rows, columns;
    uint64_t nonzeros;
    grid grid; /* the finer one */
    int32_t offsets[STENCIL_POINTS];
    /* If stored, as CSR with each row's columns in order. */
    const uint32_t *starts, *indices;
    const double *values;
} matrix;

typedef struct matrix_row {
    uint32_t count;
    const uint32_t *columns;
    const double *values;
    uint32_t own_columns[STENCIL_POINTS];
    double own_values[STENCIL_POINTS];
} matrix_row;

matrix matrix_of_grid(matrix_kind kind, grid size);
void matrix_get_row(const matrix *m, uint32_t index, matrix_row *out);

/* What a Matrix Market file holds. */
typedef struct market_file {
    matrix matrix;
    uint64_t stored, explicit_zeros;
    uint32_t bad_diagonals, first_bad_diagonal; /* missing or zero */
    bool is_symmetric;
} market_file;

/* NULL, with the plan refused, unless it is real and square. */
const market_file *market_read(sw_plan *plan, const char *path);

#endif
