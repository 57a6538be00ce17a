/* Generates an elementary function for a domain, a precision and an accuracy. */
#ifndef TENSOR_FUNCTION_H
#define TENSOR_FUNCTION_H

#include "tensor/code/routine.h"

enum {
    MOST_ERF_PIECES = 64 /* each is a fit */
};

typedef struct recipe {
    bool is_direct;   /* one polynomial over the whole domain, without range reduction */
    uint32_t rows;    /* of the table: 0, or a power of two from 4 */
    double tolerance; /* for the polynomials, relative to the reduced function's size */
} recipe;

typedef struct generated {
    step_id result;
    accuracy accuracy;
    uint32_t degree, rows;
    double achieved; /* tolerances down to this give the same polynomials */
} generated;

typedef struct call {
    operation op;
    sw_precision precision;
    interval domain[2];
} call;

/* Appends the steps, and returns false if the recipe cannot serve this call. A draft has the real
 * steps, but stand-in coefficients, empty tables and an estimated accuracy. */
bool generate_function(routine *r, const call *c, const step_id operands[2], recipe how,
                       bool is_draft, generated *out);

#endif
