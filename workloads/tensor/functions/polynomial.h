/* Polynomials for the smooth curves that range reduction leaves. */
#ifndef TENSOR_POLYNOMIAL_H
#define TENSOR_POLYNOMIAL_H

#include "tensor/functions/ball.h"

enum {
    MOST_COEFFICIENTS = 24
};

typedef enum curve {
    CURVE_EXP,
    CURVE_EXPM1,
    CURVE_LOG,
    CURVE_LOG1P,
    CURVE_SIN,
    CURVE_COS,
    CURVE_COSM1, /* cos - 1 */
    CURVE_ATAN,
    CURVE_TANH,
    CURVE_ERF,
    CURVES
} curve;

/* curve(centre + r) for r in [lo, hi], by the powers first, first + stride, and so on. With a
 * stride of 2 the curve is odd or even, and lo is 0. With first > 0, it is zero at r = 0. */
typedef struct shape {
    curve curve;
    double centre, lo, hi;
    uint32_t first, stride, terms;
    sw_precision precision;
} shape;

typedef struct polynomial {
    shape shape;
    double coefficients[MOST_COEFFICIENTS];
    double error; /* absolute, of the exact polynomial */
} polynomial;

static inline uint32_t shape_degree(const shape *s)
{
    return s->terms == 0 ? 0 : s->first + s->stride * (s->terms - 1);
}

long double curve_value(curve c, long double x);

/* Interpolates at Chebyshev's nodes, in microseconds. Its error is only an estimate. */
polynomial polynomial_draft(shape s);

/* The draft with the fewest terms, from s.terms on, that meets the tolerance as well as its
 * precision lets it. Its error is infinite if none does. */
polynomial polynomial_draft_within(shape s, double tolerance);

/* Sollya's minimax fit, with a certified error, which is infinite if Sollya gives none. */
polynomial polynomial_fit(shape s);

/* The curve at r by Horner's rule, with its error. */
ball polynomial_at(const polynomial *p, ball r);

#endif
