#include "tensor/functions/workshop.h"

enum {
    PRECISE_BITS = 160
};

step_id add_step(workshop *w, step_kind kind, step_id a, step_id b, step_id c)
{
    return routine_add(w->routine, (step){kind, w->precision, {a, b, c}, 0, 0});
}

static ball with_step(ball value, step_id id)
{
    value.step = id;
    return value;
}

static ball tagged_constant(workshop *w, long double value, uint32_t tag)
{
    double rounded = round_to(w->precision, (double)value);
    ball result = ball_of(value);
    /* A long double that is no double is itself a rounded real. */
    result.error =
        (double)(fabsl(value - rounded) + (value == (double)value ? 0 : fabsl(value) * 0x1p-62L));
    return with_step(result, routine_add(w->routine, (step){STEP_CONSTANT, w->precision,
                                                            .index = tag, .number = rounded}));
}

ball constant(workshop *w, long double value)
{
    return tagged_constant(w, value, 0);
}

ball add(workshop *w, ball a, ball b)
{
    return with_step(ball_fma(w->precision, a, ball_of(1), b),
                     add_step(w, STEP_ADD, a.step, b.step, a.step));
}

ball multiply(workshop *w, ball a, ball b)
{
    return with_step(ball_fma(w->precision, a, b, ball_of(0)),
                     add_step(w, STEP_MULTIPLY, a.step, b.step, a.step));
}

ball multiply_add(workshop *w, ball a, ball b, ball c)
{
    return with_step(ball_fma(w->precision, a, b, c),
                     add_step(w, STEP_FMA, a.step, b.step, c.step));
}

ball divide(workshop *w, ball a, ball positive)
{
    return with_step(ball_divide(w->precision, a, positive),
                     add_step(w, STEP_DIVIDE, a.step, positive.step, a.step));
}

ball negate(workshop *w, ball a)
{
    return with_step(ball_negated(a), add_step(w, STEP_NEGATE, a.step, a.step, a.step));
}

ball absolute(workshop *w, ball a)
{
    if (a.lo >= 0 || a.hi <= 0)
        return a.lo >= 0 ? a : negate(w, a);
    return with_step(ball_between(0, MAX(-a.lo, a.hi)),
                     add_step(w, STEP_ABS, a.step, a.step, a.step));
}

ball at_most(workshop *w, ball a, double limit)
{
    if (a.hi <= limit)
        return a;
    return with_step(ball_between(MIN(a.lo, limit), limit),
                     add_step(w, STEP_MIN, a.step, constant(w, limit).step, a.step));
}

ball at_least(workshop *w, ball a, double limit)
{
    if (a.lo >= limit)
        return a;
    return with_step(ball_between(limit, MAX(a.hi, limit)),
                     add_step(w, STEP_MAX, a.step, constant(w, limit).step, a.step));
}

ball with_sign_of(workshop *w, ball value, ball x)
{
    if (x.lo >= 0 || x.hi <= 0)
        return x.lo >= 0 ? value : negate(w, value);
    return with_step(value, add_step(w, STEP_COPYSIGN, value.step, x.step, value.step));
}

/* A sum with the shifter has no digits after the point. */
ball nearest_integer(workshop *w, ball x, long double density, double *slack)
{
    double limit = ldexp(1, formats[w->precision].digits - 2);
    ball factor = constant(w, density);
    step_id shifter = constant(w, 3 * limit).step;
    /* In steps, so that similar ranges share a polynomial. */
    *slack = factor.error == 0 ? 0 : ceil(ball_size(x) * factor.error * SAFETY * 64) / 64;
    w->failed |= !(*slack <= 0.25 && ball_size(x) * density + 1 < limit);
    step_id shifted = add_step(w, STEP_FMA, x.step, factor.step, shifter);
    return with_step(
        ball_between(ceill(x.lo * density - 0.5L - *slack), floorl(x.hi * density + 0.5L + *slack)),
        add_step(w, STEP_SUBTRACT, shifted, shifter, shifted));
}

/* The period is subtracted in up to three parts, for as long as the rest matters. Each fused step
 * rounds only its small result. */
reduction reduce(workshop *w, ball x, real_number period)
{
    double slack = 0;
    reduction out = {nearest_integer(w, x, 1 / ((long double)period.high + period.low), &slack), x};
    double size = period.high * (0.5 + slack) * SAFETY;
    double multiples = ball_size(out.k);
    double rounding = 0;
    double missing = INFINITY;
    for (int part = 0; part < 3 && missing > w->recipe.tolerance / 4; part++) {
        double piece = round_to(w->precision, period.high);
        double rest = period.high - piece;
        period = (real_number){rest + period.low, rest - (rest + period.low) + period.low,
                               period.radius};
        missing = multiples * (fabs(period.high) * (1 + DBL_EPSILON) + period.radius);
        rounding += rounding_error(w->precision, size + missing + rounding, 0);
        out.r.step = add_step(w, STEP_FMA, out.k.step, constant(w, -piece).step, out.r.step);
    }
    out.r = (ball){-size, size, (rounding + missing) * SAFETY, 0, out.r.step};
    return out;
}

polynomial make_polynomial(workshop *w, shape s, double tolerance)
{
    s.precision = w->precision;
    polynomial p =
        w->failed ? (polynomial){s, .error = INFINITY} : polynomial_draft_within(s, tolerance);
    w->failed |= !isfinite(p.error);
    w->degree = MAX(w->degree, shape_degree(&p.shape));
    w->achieved = fmax(w->achieved, fmin(p.error / tolerance, 1) * w->recipe.tolerance);
    return w->is_draft || w->failed ? p : polynomial_fit(p.shape);
}

step_id add_horner(workshop *w, const shape *s, const step_id *coefficients, step_id r)
{
    if (s->terms == 0)
        return constant(w, 0).step;
    step_id square = s->stride == 2 ? add_step(w, STEP_MULTIPLY, r, r, r) : r;
    step_id sum = coefficients[s->terms - 1];
    for (uint32_t k = s->terms - 1; k-- > 0;)
        sum = add_step(w, STEP_FMA, sum, square, coefficients[k]);
    return s->first == 0 ? sum : add_step(w, STEP_MULTIPLY, sum, s->first == 1 ? r : square, sum);
}

ball approximate(workshop *w, shape s, ball r, double tolerance)
{
    s.lo = s.stride == 2 ? 0 : nextafter((double)r.lo, -INFINITY);
    s.hi = nextafter(s.stride == 2 ? ball_size(r) : (double)r.hi, INFINITY);
    polynomial p = make_polynomial(w, s, tolerance);
    /* The tags make a draft share just the constants that its fit will share. */
    uint32_t tag =
        g_double_hash(&s.hi) ^ g_double_hash(&s.centre) ^ (s.curve * 32 + p.shape.terms) << 8;
    step_id coefficients[MOST_COEFFICIENTS];
    for (uint32_t k = 0; k < p.shape.terms; k++)
        coefficients[k] = tagged_constant(w, p.coefficients[k], (tag + k) | 1U << 31).step;
    return with_step(polynomial_at(&p, r), add_horner(w, &p.shape, coefficients, r.step));
}

uint32_t add_table(workshop *w, table t, row_filler *fill, const void *context)
{
    t.precision = w->precision;
    t.rows = w->rows = w->recipe.rows;
    bool is_new = false;
    uint32_t index = routine_add_table(w->routine, t, &is_new);
    for (uint32_t row = 0; is_new && !w->is_draft && !w->failed && row < t.rows; row++) {
        double values[MOST_COEFFICIENTS] = {0};
        fill(w, t.first + (int32_t)row, context, values);
        routine_set_row(w->routine, index, row, values);
    }
    return index;
}

ball look_up(workshop *w, uint32_t table_index, uint32_t column, ball k, double lo, double hi)
{
    step entry = {STEP_LOOKUP, w->precision, {k.step, k.step, k.step}, table_index, column};
    return (ball){lo, hi, rounding_error(w->precision, fmax(-lo, hi), 0) * SAFETY, 0,
                  routine_add(w->routine, entry)};
}

static void load_precise(mpfi_ptr value, real_number x)
{
    mpfi_init2(value, PRECISE_BITS);
    mpfi_set_d(value, x.high);
    mpfi_add_d(value, value, x.low);
}

static real_number take_precise(mpfi_ptr value)
{
    real_number x = {.high = mpfi_get_d(value)};
    mpfi_sub_d(value, value, x.high);
    x.low = mpfi_get_d(value);
    x.radius = fabs(x.high) * 0x1p-100;
    mpfi_clear(value);
    return x;
}

real_number precise_value(operation op, real_number x)
{
    mpfi_t operand;
    mpfi_t value;
    load_precise(operand, x);
    load_precise(value, x);
    enclose_precisely(value, op, operand, operand);
    mpfi_clear(operand);
    return take_precise(value);
}

real_number precise_ratio(real_number x, int32_t numerator, uint32_t denominator)
{
    mpfi_t value;
    load_precise(value, x);
    mpfi_mul_si(value, value, numerator);
    mpfi_div_ui(value, value, denominator);
    return take_precise(value);
}

real_number precise_pi(void)
{
    mpfi_t value;
    mpfi_init2(value, PRECISE_BITS);
    mpfi_const_pi(value);
    return take_precise(value);
}
