/* Intervals with double ends, rounded outwards by MPFI. */
#ifndef TENSOR_INTERVAL_H
#define TENSOR_INTERVAL_H

#include "common/formula.h"

#include <math.h>
#include <mpfi.h>

typedef struct interval {
    double lo, hi;
} interval;

static inline interval exactly(double value)
{
    return (interval){value, value};
}

static inline interval negated(interval a)
{
    return (interval){-a.hi, -a.lo};
}

static inline double magnitude(interval a)
{
    return MAX(-a.lo, a.hi);
}

static inline double least_magnitude(interval a)
{
    return MAX(MAX(a.lo, -a.hi), 0);
}

static inline double midpoint(interval a)
{
    return a.lo == a.hi ? a.lo : a.lo / 2 + a.hi / 2;
}

/* The farthest that a point of `a` is from `from`. */
static inline double reach(interval a, double from)
{
    return MAX(a.hi - from, from - a.lo);
}

static inline bool is_bounded(interval a)
{
    return isfinite(a.lo) && isfinite(a.hi);
}

static inline bool contains(interval outer, interval inner)
{
    return outer.lo <= inner.lo && inner.hi <= outer.hi;
}

static inline interval hull(interval a, interval b)
{
    return (interval){MIN(a.lo, b.lo), MAX(a.hi, b.hi)};
}

/* An operation with one operand ignores `b`. Outside its domain the result is not bounded. */
void enclose_precisely(mpfi_ptr result, operation op, mpfi_srcptr a, mpfi_srcptr b);
interval enclose(operation op, interval a, interval b);

static inline interval enclose_unary(operation op, interval a)
{
    return enclose(op, a, a);
}

interval enclose_square(interval a);
interval widened(interval a, double radius);

#endif
