#include "tensor/functions/polynomial.h"

enum {
    SLICES = 8
};

static long double cosm1l(long double x)
{
    long double half = sinl(x / 2);
    return -2 * half * half;
}

long double curve_value(curve c, long double x)
{
    static long double (*const curves[CURVES])(long double) = {expl, expm1l, logl,  log1pl, sinl,
                                                               cosl, cosm1l, atanl, tanhl,  erfl};
    return curves[c](x);
}

/* Horner's rule runs over r or its square. These are the points of that variable. */
static long double chebyshev_point(const shape *s, double turn)
{
    long double lo = s->stride == 2 ? 0 : s->lo;
    long double hi = s->stride == 2 ? (long double)s->hi * s->hi : s->hi;
    return (lo + hi) / 2 + (hi - lo) / 2 * cos(M_PI * turn);
}

static long double leading_power(const shape *s, long double r)
{
    return s->first == 0 ? 1 : s->first == 1 ? r : r * r;
}

static void interpolate(const shape *s, long double *coefficients)
{
    long double points[MOST_COEFFICIENTS];
    for (uint32_t i = 0; i < s->terms; i++) {
        points[i] = chebyshev_point(s, (i + 0.5) / s->terms);
        long double r = s->stride == 2 ? sqrtl(points[i]) : points[i];
        coefficients[i] = curve_value(s->curve, s->centre + r) / leading_power(s, r);
    }
    for (uint32_t order = 1; order < s->terms; order++)
        for (uint32_t i = s->terms - 1; i >= order; i--)
            coefficients[i] =
                (coefficients[i] - coefficients[i - 1]) / (points[i] - points[i - order]);
    /* From Newton's form to powers. */
    for (uint32_t order = s->terms; order-- > 0;)
        for (uint32_t i = order; i + 1 < s->terms; i++)
            coefficients[i] -= points[order] * coefficients[i + 1];
}

static polynomial draft(const shape *s, double *curve_error)
{
    long double coefficients[MOST_COEFFICIENTS] = {0};
    interpolate(s, coefficients);
    *curve_error = 0;
    uint32_t gaps = MAX(s->terms, 2);
    for (uint32_t i = 0; i <= gaps; i++) {
        long double point = chebyshev_point(s, (double)i / gaps);
        long double r = s->stride == 2 ? sqrtl(MAX(point, 0)) : point;
        long double sum = 0;
        for (uint32_t k = s->terms; k-- > 0;)
            sum = sum * point + coefficients[k];
        double miss =
            (double)fabsl(sum * leading_power(s, r) - curve_value(s->curve, s->centre + r));
        *curve_error = miss <= *curve_error ? *curve_error : isnan(miss) ? INFINITY : miss;
    }
    polynomial p = {.shape = *s};
    for (uint32_t k = 0; k < s->terms; k++)
        p.coefficients[k] = round_to(s->precision, (double)coefficients[k]);
    /* A fit makes up for the rounding of any coefficient but the first. */
    p.error = *curve_error + (double)(fabsl(p.coefficients[0] - coefficients[0]) *
                                      leading_power(s, fmax(-s->lo, s->hi)));
    return p;
}

polynomial polynomial_draft(shape s)
{
    double unused = 0;
    return draft(&s, &unused);
}

polynomial polynomial_draft_within(shape s, double tolerance)
{
    double errors[MOST_COEFFICIENTS + 1];
    for (uint32_t fewest = s.terms; s.terms <= MOST_COEFFICIENTS; s.terms++) {
        polynomial p = draft(&s, &errors[s.terms]);
        if (errors[s.terms] <= tolerance)
            return p;
        /* Give up early if the pace of the last four terms is far too slow. */
        double pace = s.terms >= fewest + 6 ? errors[s.terms] / errors[s.terms - 4] : 0;
        if (!(errors[s.terms] * pow(pace, MOST_COEFFICIENTS - s.terms) <= tolerance) && pace != 0)
            break;
    }
    s.terms = 1;
    return (polynomial){s, .error = INFINITY};
}

static ball horner(const polynomial *p, ball r)
{
    const shape *s = &p->shape;
    ball square = ball_fma(s->precision, r, r, ball_of(0));
    square.lo = MAX(square.lo, 0);
    ball sum = ball_of(s->terms > 0 ? p->coefficients[s->terms - 1] : 0);
    for (uint32_t k = MAX(s->terms, 1) - 1; k-- > 0;)
        sum = ball_fma(s->precision, sum, s->stride == 2 ? square : r, ball_of(p->coefficients[k]));
    return s->first == 0 ? sum
                         : ball_fma(s->precision, sum, s->first == 1 ? r : square, ball_of(0));
}

/* In slices, because the terms' signs often alternate. */
ball polynomial_at(const polynomial *p, ball r)
{
    ball all = ball_between(INFINITY, -INFINITY);
    long double lo = p->shape.stride == 2 ? 0 : r.lo;
    long double width = (p->shape.stride == 2 ? MAX(-r.lo, r.hi) : r.hi) - lo;
    for (int i = 0; i < SLICES; i++) {
        ball slice = {lo + width * i / SLICES, lo + width * (i + 1) / SLICES, .error = r.error};
        ball value = horner(p, slice);
        if (!isfinite(value.error + p->error))
            return (ball){.error = INFINITY, .before_rounding = INFINITY};
        all = (ball){MIN(all.lo, value.lo - p->error), MAX(all.hi, value.hi + p->error),
                     fmax(all.error, value.error + p->error),
                     fmax(all.before_rounding, value.before_rounding + p->error), 0};
    }
    if (p->shape.stride == 2 && p->shape.first == 1) {
        all.hi = MAX(-all.lo, all.hi);
        all.lo = -all.hi;
    }
    return all;
}
