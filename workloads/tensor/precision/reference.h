/* Test inputs, and the real value of a problem at them. Inputs have more digits than any tensor,
 * so that storing them rounds. */
#ifndef TENSOR_REFERENCE_H
#define TENSOR_REFERENCE_H

#include "tensor/precision/graph.h"

/* A value in the range that depends only on `seed`. The ends and small values come up often. */
long double draw_input(interval range, uint64_t seed);

/* By the C library, in long double. `scratch` has room for each node. */
long double plain_value(const graph *g, const long double *inputs, long double *scratch);
bool meets_conditions(const problem *p, const long double *inputs, long double *scratch);

typedef struct sample {
    long double inputs[MOST_INPUTS];
    real_number value;
} sample;

/* Up to `count` samples that meet the conditions, without their values. A quarter are near the
 * point `focus`. Free with g_array_unref. */
GArray *draw_samples(const problem *p, const double *focus, uint32_t count);

/* Fills in the values, by MPFR. */
void evaluate_samples(const problem *p, GArray *samples);

#endif
