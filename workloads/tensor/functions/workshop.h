/* What the methods share: steps that track their own error, range reduction, and tables. */
#ifndef TENSOR_WORKSHOP_H
#define TENSOR_WORKSHOP_H

#include "tensor/functions/function.h"
#include "tensor/functions/polynomial.h"

/* Builds one call. Once `failed` is set, the steps mean nothing. */
typedef struct workshop {
    routine *routine;
    sw_precision precision;
    recipe recipe;
    bool is_draft;
    bool failed;
    uint32_t degree, rows;
    double achieved; /* the largest error of a polynomial, to compare with the tolerance */
} workshop;

step_id add_step(workshop *w, step_kind kind, step_id a, step_id b, step_id c);

/* A real constant, rounded. */
ball constant(workshop *w, long double value);

ball add(workshop *w, ball a, ball b);
ball multiply(workshop *w, ball a, ball b);
ball multiply_add(workshop *w, ball a, ball b, ball c);
ball divide(workshop *w, ball a, ball positive);
ball negate(workshop *w, ball a);

/* Of an exact value. They add no step where its range needs none. */
ball absolute(workshop *w, ball a);
ball at_most(workshop *w, ball a, double limit);
ball at_least(workshop *w, ball a, double limit);

/* `value`, which is not negative, with the sign of the exact `x`. */
ball with_sign_of(workshop *w, ball value, ball x);

/* An integer within 1/2 + `slack` of the exact x times `density`. */
ball nearest_integer(workshop *w, ball x, long double density, double *slack);

/* Splits an exact x into k `period` + r, with an integer k. */
typedef struct reduction {
    ball k, r;
} reduction;
reduction reduce(workshop *w, ball x, real_number period);

/* The polynomial of the fewest terms within the tolerance: drafted, or else fitted. */
polynomial make_polynomial(workshop *w, shape s, double tolerance);

/* Evaluates a polynomial with these steps as its coefficients. */
step_id add_horner(workshop *w, const shape *s, const step_id *coefficients, step_id r);

/* make_polynomial over the range of r, and then its value. */
ball approximate(workshop *w, shape s, ball r, double tolerance);

/* Calls `fill` for each integer k of a new table, unless this is a draft. */
typedef void row_filler(const workshop *w, int32_t k, const void *context, double *values);
uint32_t add_table(workshop *w, table t, row_filler *fill, const void *context);

/* An entry that is a correctly rounded real in [lo, hi]. */
ball look_up(workshop *w, uint32_t table_index, uint32_t column, ball k, double lo, double hi);

/* For tables and periods: correctly rounded, but for 2^-100. */
real_number precise_value(operation op, real_number x);
real_number precise_ratio(real_number x, int32_t numerator, uint32_t denominator);
real_number precise_pi(void);

/* The methods. Each returns its last step, and sets the errors of `out`. */
typedef step_id method(workshop *w, operation op, const ball operands[2], accuracy *out);
method by_one_polynomial, exp_by_reduction, tanh_by_exp, log_by_reduction, pow_by_log_and_exp,
    circular_by_reduction, atan_by_reduction, erf_by_pieces;

/* Where erf or tanh comes within the tolerance of 1. Sets what is still missing there. */
double saturation_point(operation op, double tolerance, double *shortfall);

#endif
