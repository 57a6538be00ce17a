/* The ranges and the round-off of a typed graph, over one box of inputs.
 *
 * Imagine switching the roundings on one at a time, in order. Each moves its node by at most the
 * node's own error, and so the result by at most that times the derivative of the result by the
 * node. A node's range holds its value in every one of these programs, so derivatives taken over
 * the ranges give a bound with no higher-order remainder. */
#ifndef TENSOR_ENCLOSURE_H
#define TENSOR_ENCLOSURE_H

#include "tensor/precision/affine.h"

typedef enum trouble {
    TROUBLE_NONE,
    TROUBLE_ZERO_DIVISOR,
    TROUBLE_NEGATIVE,     /* the operand of a root */
    TROUBLE_NOT_POSITIVE, /* that of a logarithm, or of a power that may be negative */
    TROUBLE_OVERFLOW,
    TROUBLE_OUTSIDE,   /* the domain that a function was generated for */
    TROUBLE_UNBOUNDED, /* the error */
} trouble;

typedef struct cell {
    interval range;
    interval derivatives[2]; /* by the operands */
    interval sensitivity;    /* the result's derivative by this node */
    double own_error;
    double error; /* with the operands' errors */
    affine form;
    double spread[MOST_INPUTS]; /* roughly, how much of the range's width each input causes */
} cell;

typedef struct enclosure {
    const problem *problem;
    const graph *typed;
    cell *cells, *condition_cells;
    const affine **active; /* the conditions that may fail within the box */
    uint32_t active_count;
    /* Of the last box. */
    bool is_excluded; /* no point of it meets the conditions */
    bool has_sensitivities;
    trouble trouble;
    uint32_t troubled_node;
    double bound;
} enclosure;

enclosure *enclosure_new(const problem *p, const graph *typed);
void enclosure_free(enclosure *e);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(enclosure, enclosure_free)

void enclose_box(enclosure *e, const interval *box);

/* How much halving the last box along each input promises. */
void enclosure_promise(const enclosure *e, double *promise);

/* A function's error before its last rounding, where its values are in `range`. */
double function_error(const accuracy *a, interval range);

#endif
