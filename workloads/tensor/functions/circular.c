/* sin, cos and atan. */
#include "tensor/functions/workshop.h"

static const shape sine = {CURVE_SIN, .first = 1, .stride = 2, .terms = 1};

static void fill_sines(const workshop *w, int32_t k, const void *unused, double *values)
{
    (void)unused;
    int32_t rows = (int32_t)w->recipe.rows;
    real_number angle = precise_ratio(precise_pi(), 2 * k, w->recipe.rows);
    values[0] = 2 * k % rows == 0 ? 0 : precise_value(OP_SIN, angle).high;
    values[1] = (4 * k + rows) % (2 * rows) == 0 ? 0 : precise_value(OP_COS, angle).high;
}

/* f(a + r) = f(a) + (f'(a) sin r + f(a) (cos r - 1)), with a table of sin a and cos a. */
static ball by_table(workshop *w, operation op, ball x)
{
    reduction parts = reduce(w, x, precise_ratio(precise_pi(), 2, w->recipe.rows));
    uint32_t index = add_table(w, (table){"sincos", .columns = 2}, fill_sines, NULL);
    ball value = look_up(w, index, op == OP_COS, parts.k, -1, 1);
    ball slope = look_up(w, index, op == OP_SIN, parts.k, -1, 1);
    ball bend = approximate(w, (shape){CURVE_COSM1, .first = 2, .stride = 2}, parts.r,
                            w->recipe.tolerance / 2);
    ball turn = approximate(w, sine, parts.r, w->recipe.tolerance / 2);
    slope = op == OP_COS ? negate(w, slope) : slope;
    return add(w, value, multiply_add(w, slope, turn, multiply(w, value, bend)));
}

/* f(k pi + r) is f(r), negated for odd k. */
static ball by_half_turns(workshop *w, operation op, ball x)
{
    reduction parts = reduce(w, x, precise_pi());
    shape cosine = {CURVE_COS, .stride = 2, .terms = 1};
    ball value = approximate(w, op == OP_SIN ? sine : cosine, parts.r, w->recipe.tolerance);
    value.step = add_step(w, STEP_FLIP, value.step, parts.k.step, value.step);
    return value;
}

step_id circular_by_reduction(workshop *w, operation op, const ball operands[2], accuracy *out)
{
    ball value = (w->recipe.rows ? by_table : by_half_turns)(w, op, operands[0]);
    out->absolute = value.before_rounding;
    return value.step;
}

static double tabulated_slope(const workshop *w, int32_t k)
{
    return round_to(w->precision, k * round_to(w->precision, 1.0 / (w->recipe.rows - 1)));
}

static void fill_angles(const workshop *w, int32_t k, const void *unused, double *values)
{
    (void)unused;
    values[0] = precise_value(OP_ATAN, (real_number){.high = tabulated_slope(w, k)}).high;
}

/* Of an exact t in [0, 1]. With a table, atan t = atan c + atan((t - c) / (1 + t c)). */
static ball angle_of_slope(workshop *w, ball t)
{
    shape form = {CURVE_ATAN, .first = 1, .stride = 2, .terms = 1};
    if (w->recipe.rows == 0)
        return approximate(w, form, t, w->recipe.tolerance);
    double slack = 0;
    double density = w->recipe.rows - 1;
    ball k = nearest_integer(w, t, density, &slack);
    w->failed |= slack > 0;
    double stray = 2.01 * unit_roundoff(w->precision);
    ball c = ball_between(0, 1 + stray);
    c.step = multiply(w, k, constant(w, round_to(w->precision, 1 / density))).step;
    ball gap =
        ball_rounded(w->precision, ball_between(-0.5 / density - stray, 0.5 / density + stray));
    gap.step = add_step(w, STEP_SUBTRACT, t.step, c.step, t.step);
    ball r = divide(w, gap, multiply_add(w, t, c, constant(w, 1)));
    uint32_t index = add_table(w, (table){"atan", .columns = 1}, fill_angles, NULL);
    return add(w, look_up(w, index, 0, k, 0, 0.79), approximate(w, form, r, w->recipe.tolerance));
}

/* Beyond 1, atan x = pi/2 - atan(1 / x). */
step_id atan_by_reduction(workshop *w, operation op, const ball operands[2], accuracy *out)
{
    (void)op;
    ball size = absolute(w, operands[0]);
    ball t = size.hi <= 1 ? size : divide(w, at_most(w, size, 1), at_least(w, size, 1));
    ball angle = angle_of_slope(w, (ball){0, 1, .step = t.step});
    /* atan is nowhere steeper than 1. */
    angle.error += t.error;
    angle.before_rounding += t.error;
    if (size.hi > 1) {
        ball other = add(w, constant(w, M_PI_2l), negate(w, angle));
        step_id margin = add_step(w, STEP_SUBTRACT, constant(w, 1).step, size.step, size.step);
        other.step =
            size.lo >= 1 ? other.step : add_step(w, STEP_SELECT, margin, other.step, angle.step);
        angle = other;
    }
    out->absolute = angle.before_rounding;
    return with_sign_of(w, angle, operands[0]).step;
}
