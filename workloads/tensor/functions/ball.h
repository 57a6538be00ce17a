/* Running error analysis of a function's own steps. */
#ifndef TENSOR_BALL_H
#define TENSOR_BALL_H

#include "tensor/code/routine.h"

/* A computed value is within `error` of the real value that it stands for, which is in [lo, hi]. */
typedef struct ball {
    long double lo, hi;
    double error;
    double before_rounding; /* the error without that of the last step's rounding */
    step_id step;
} ball;

static inline ball ball_between(long double lo, long double hi)
{
    return (ball){.lo = lo, .hi = hi};
}

static inline ball ball_of(long double value)
{
    return ball_between(value, value);
}

static inline double ball_size(ball a)
{
    return (double)MAX(-a.lo, a.hi);
}

static inline ball ball_negated(ball a)
{
    return (ball){-a.hi, -a.lo, a.error, a.before_rounding, a.step};
}

/* Adds a rounding. Where that could overflow, the error is infinite. */
ball ball_rounded(sw_precision precision, ball a);

/* These round, and leave `step` to the caller. */
ball ball_fma(sw_precision precision, ball a, ball b, ball c);
ball ball_divide(sw_precision precision, ball a, ball positive);

#endif
