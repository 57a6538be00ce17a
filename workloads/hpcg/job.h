/* How the steps are spread over the workers. */
#ifndef HPCG_JOB_H
#define HPCG_JOB_H

#include "hpcg/algorithm.h"
#include "hpcg/blocks.h"

typedef enum symgs_kind {
    SYMGS_DATAFLOW,
    SYMGS_LEVELS,
    SYMGS_COLOURS,
    SYMGS_HOST
} symgs_kind;

/* The loops of one kind of core. */
typedef struct loops {
    sw_loop nonzero;
    double row_cycles[2];        /* to finish a row of a product, and of a sweep */
    sw_loop vectors[STEP_KINDS]; /* for the steps without a matrix */
    uint32_t elements;           /* in an iteration of those */
} loops;

/* Independent codelets, each with `each` blocks or elements. */
typedef struct fan {
    const sw_graph *graph;
    uint32_t each;
} fan;

typedef struct job_level {
    blocked blocked[LEVEL_MATRICES];
    fan products[LEVEL_MATRICES];
    fan vectors;
    /* Codelet b is block b's forward sweep, and the backward ones follow in reverse. */
    const sw_graph *sweep;
} job_level;

typedef struct job {
    problem problem;
    symgs_kind symgs;
    uint64_t block_rows;
    uint64_t iterations; /* that are run */
    sw_schedule schedule;
    loops loops[2]; /* by kind of core */
    job_level levels[GRID_LEVELS];
} job;

/* Fills in the orders, the loops and the levels. */
bool plan_job(sw_plan *plan, job *j);

static inline double rows_cycles(const loops *l, bool is_sweep, uint64_t rows, uint64_t nonzeros)
{
    return (double)rows * (l->nonzero.entry_cycles + l->row_cycles[is_sweep]) +
           (double)nonzeros * l->nonzero.iteration_cycles;
}

static inline double vector_cycles(const loops *l, step_kind kind, uint64_t elements)
{
    return sw_loop_cycles(l->vectors[kind], sw_divide_up(elements, l->elements));
}

#endif
