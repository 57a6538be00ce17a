#include "tensor/functions/ball.h"

/* Bounds what long double loses over the steps of a function, relative to the values. */
#define RANGE_ROUNDOFF 0x1p-58L

ball ball_rounded(sw_precision precision, ball a)
{
    double size = ball_size(a);
    long double unrounded = MAX(-a.lo, a.hi) * (1 + RANGE_ROUNDOFF);
    double excess = a.error + (double)MAX(unrounded - size, 0);
    a.before_rounding = a.error * SAFETY;
    a.error = size + excess <= formats[precision].largest
                  ? (a.error + rounding_error(precision, size, excess)) * SAFETY
                  : INFINITY;
    return a;
}

static ball product(ball a, ball b)
{
    long double corners[] = {a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi};
    ball result = ball_of(corners[0]);
    for (size_t i = 1; i < G_N_ELEMENTS(corners); i++) {
        result.lo = MIN(result.lo, corners[i]);
        result.hi = MAX(result.hi, corners[i]);
    }
    return result;
}

ball ball_fma(sw_precision precision, ball a, ball b, ball c)
{
    ball sum = product(a, b);
    /* The sum may cancel, and leave what the product lost. */
    long double lost = ball_size(c) > 0 ? ball_size(sum) * 0x1p-63L : 0;
    sum.lo += c.lo - lost;
    sum.hi += c.hi + lost;
    sum.error = ball_size(a) * b.error + ball_size(b) * a.error + a.error * b.error + c.error;
    return ball_rounded(precision, sum);
}

ball ball_divide(sw_precision precision, ball a, ball positive)
{
    ball quotient = product(a, ball_between(1 / positive.hi, 1 / positive.lo));
    double least = (double)positive.lo - positive.error;
    quotient.error =
        least > 0 ? (a.error + ball_size(quotient) * positive.error) / least : INFINITY;
    return ball_rounded(precision, quotient);
}
