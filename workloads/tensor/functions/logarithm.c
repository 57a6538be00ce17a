/* log x = e log 2 + log c + log(m / c), with x = 2^e m and the table's c near m. */
#include "tensor/functions/workshop.h"

/* Table entries for each unit of the mantissa. */
static double density_of(const workshop *w)
{
    return floor((w->recipe.rows - 2) / LEAST_MANTISSA);
}

/* 1 / c as it is rounded, and the logarithm of just that c. */
static void fill_logarithms(const workshop *w, int32_t k, const void *unused, double *values)
{
    (void)unused;
    values[0] = round_to(w->precision, density_of(w) / k);
    values[1] = -precise_value(OP_LOG, (real_number){.high = values[0]}).high;
}

static ball log_of_mantissa(workshop *w, ball m, double tolerance)
{
    shape form = {CURVE_LOG1P, .first = 1, .stride = 1, .terms = 1};
    if (w->recipe.rows == 0) {
        ball r = add(w, m, constant(w, -1));
        r.error = 0; /* by Sterbenz's lemma */
        return approximate(w, form, r, tolerance);
    }
    double slack = 0;
    ball k = nearest_integer(w, m, density_of(w), &slack);
    w->failed |= slack > 0;
    uint32_t index =
        add_table(w, (table){"log", .columns = 2, .first = (int32_t)k.lo}, fill_logarithms, NULL);
    ball inverse = look_up(w, index, 0, k, 0, 0);
    double gap = 0.5 / (double)k.lo;
    double size = gap + (1 + gap) * unit_roundoff(w->precision) * SAFETY;
    ball r = ball_rounded(w->precision, ball_between(-size, size));
    r.step = add_step(w, STEP_FMA, m.step, inverse.step, constant(w, -1).step);
    double farthest = M_LN2 / 2 + 2 * size + 0.001;
    return add(w, look_up(w, index, 1, k, -farthest, farthest), approximate(w, form, r, tolerance));
}

static step_id add_logarithm(workshop *w, ball x, double tolerance, accuracy *out)
{
    w->failed |= x.lo < least_normal(w->precision);
    ball m = ball_between(LEAST_MANTISSA, 2 * LEAST_MANTISSA);
    m.step = add_step(w, STEP_MANTISSA, x.step, x.step, x.step);
    ball rest = log_of_mantissa(w, m, tolerance);
    ball log_two = constant(w, M_LN2l);
    /* |e| log 2 is at most |log x| + |log m|, and |log m| is barely over half of log 2. */
    out->relative = log_two.error / M_LN2 * SAFETY;
    out->absolute = rest.error + 0.51 * log_two.error;
    return add_step(w, STEP_FMA, add_step(w, STEP_EXPONENT, x.step, x.step, x.step), log_two.step,
                    rest.step);
}

step_id log_by_reduction(workshop *w, operation op, const ball operands[2], accuracy *out)
{
    (void)op;
    return add_logarithm(w, operands[0], w->recipe.tolerance, out);
}

/* x^y = exp z with z = y log x. An error in z is a relative error of the result. */
step_id pow_by_log_and_exp(workshop *w, operation op, const ball operands[2], accuracy *out)
{
    (void)op;
    double least = least_normal(w->precision);
    ball x = at_least(w, operands[0], least);
    ball y = operands[1];
    accuracy of_log = {0};
    ball logarithm = ball_between(logl(x.lo), logl(x.hi));
    double tolerance =
        fmax(w->recipe.tolerance / fmax(ball_size(y), 1), unit_roundoff(w->precision) / 16);
    logarithm.step = add_logarithm(w, x, tolerance, &of_log);
    ball z = multiply(w, y, logarithm);
    /* The logarithm and the product each round once. */
    double two_roundings = 2.01 * unit_roundoff(w->precision);
    double fixed =
        (ball_size(y) * (of_log.absolute + least * two_roundings) + least * two_roundings) *
        (1 + two_roundings);
    double proportional = of_log.relative * (1 + two_roundings) + two_roundings;
    double most = (fixed + proportional * ball_size(z)) * SAFETY + ball_size(z) * DBL_EPSILON;
    w->failed |= !(most <= 0.25) || (operands[0].lo < least && y.lo <= 0);
    accuracy of_exp = {0};
    ball computed = {z.lo - most, z.hi + most, .step = z.step};
    step_id result = exp_by_reduction(w, OP_EXP, (ball[]){computed, computed}, &of_exp);
    double growth = (1 + most) * (1 + of_exp.relative) * SAFETY;
    out->relative = of_exp.relative + growth * fixed;
    out->logarithmic = growth * proportional;
    out->absolute = of_exp.absolute + (operands[0].lo < least ? 3 * pow(least, (double)y.lo) : 0);
    return result;
}
