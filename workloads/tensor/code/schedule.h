/* What a routine costs, as loop bodies through the machine's pipeline. */
#ifndef TENSOR_SCHEDULE_H
#define TENSOR_SCHEDULE_H

#include "tensor/code/routine.h"

enum {
    MOST_UNROLL = 16
};

typedef struct loop_style {
    sw_core_kind core;
    bool simd;
    uint64_t unroll;       /* 0 for the best */
    uint64_t row_length;   /* that the loop will mostly run over */
    bool rows_are_packed;  /* so that a row may start within a vector */
    uint64_t fixed_inputs; /* a bit for each that keeps its value along a row */
} loop_style;

/* What depends only on fixed inputs is done once a row, in scalar code. */
typedef struct row_cost {
    sw_loop unrolled, rolled;
    double setup_cycles;
    uint64_t lanes, unroll;
    uint64_t lookups, setup_lookups; /* table entries for an element, and for a row */
} row_cost;

row_cost schedule_routine(sw_plan *plan, const routine *r, loop_style style);

static inline double row_cycles(const row_cost *cost, uint64_t elements)
{
    uint64_t vectors = sw_divide_up(elements, cost->lanes);
    return cost->setup_cycles + sw_loop_cycles(cost->unrolled, vectors / cost->unroll) +
           sw_loop_cycles(cost->rolled, vectors % cost->unroll);
}

#endif
