/* exp x = 2^(k/N) exp r, with x = k log(2)/N + r. The table holds 2^(j/N), and the rest of k goes
 * into the exponent. */
#include "tensor/functions/workshop.h"

enum {
    POWER_BANDS = 5
};

static real_number log_of_two(void)
{
    static real_number known;
    return known.high != 0 ? known : (known = precise_value(OP_LOG, (real_number){.high = 2}));
}

static void fill_powers(const workshop *w, int32_t k, const void *unused, double *values)
{
    (void)unused;
    values[0] = precise_value(OP_EXP, precise_ratio(log_of_two(), k, w->recipe.rows)).high;
}

/* exp x = power (1 + excess). The power's error is relative, and its range is not set. */
typedef struct exponential {
    ball power, excess;
} exponential;

static exponential split_exponential(workshop *w, ball x)
{
    uint32_t rows = MAX(w->recipe.rows, 1);
    reduction parts = reduce(w, x, precise_ratio(log_of_two(), 1, rows));
    w->failed |= floorl(parts.k.hi / rows) > formats[w->precision].most_exponent ||
                 floorl(parts.k.lo / rows) < formats[w->precision].least_exponent;
    ball power = constant(w, 1);
    if (rows > 1)
        power = look_up(w, add_table(w, (table){"exp", .columns = 1}, fill_powers, NULL), 0,
                        parts.k, 1, 2);
    power.step = routine_add(
        w->routine,
        (step){STEP_SCALE, w->precision, {power.step, parts.k.step, power.step}, .number = rows});
    shape form = {CURVE_EXPM1, .first = 1, .stride = 1, .terms = 1};
    return (exponential){power, approximate(w, form, parts.r, w->recipe.tolerance)};
}

/* Below this the power would not be a normal number. */
static double least_argument(sw_precision precision)
{
    return ceil((formats[precision].least_exponent + 0.25) * M_LN2 * 8) / 8;
}

step_id exp_by_reduction(workshop *w, operation op, const ball operands[2], accuracy *out)
{
    (void)op;
    double least = least_argument(w->precision);
    exponential e = split_exponential(w, at_least(w, operands[0], least));
    double of_excess = e.excess.error / (1 - ball_size(e.excess));
    w->failed |= !(ball_size(e.excess) < 1);
    out->relative = (of_excess + e.power.error + of_excess * e.power.error) * SAFETY;
    out->absolute = operands[0].lo < least ? exp(least) * (1 + out->relative) * 1.01 : 0;
    return add_step(w, STEP_FMA, e.power.step, e.excess.step, e.power.step);
}

double saturation_point(operation op, double tolerance, double *shortfall)
{
    double point = 0;
    do {
        point += 0.25;
        *shortfall = (op == OP_ERF ? erfc(point) : 2 / (exp(2 * point) + 1)) * SAFETY;
    } while (*shortfall > tolerance);
    return point;
}

/* The error of -m / (2 + m), where the power is in one band. */
static double tanh_error(sw_precision precision, ball power, ball excess)
{
    ball below_one = ball_fma(precision, power, ball_of(1), ball_of(-1));
    /* Sterbenz's lemma. */
    below_one.error = power.lo >= 0.5L ? power.error : below_one.error;
    double inherited = ball_fma(precision, power, excess, below_one).before_rounding;
    ball m =
        ball_rounded(precision, (ball){power.lo * (1 + excess.lo) - 1,
                                       MIN(power.hi * (1 + excess.hi) - 1, 0), .error = inherited});
    return ball_divide(precision, m, ball_fma(precision, m, ball_of(1), ball_of(2)))
        .before_rounding;
}

/* tanh |x| = -m / (2 + m) with m = exp(-2 |x|) - 1, which keeps its digits near zero. */
step_id tanh_by_exp(workshop *w, operation op, const ball operands[2], accuracy *out)
{
    double shortfall = 0;
    double deepest = 4 * exp(least_argument(w->precision));
    double limit = saturation_point(op, fmax(w->recipe.tolerance / 2, deepest), &shortfall);
    ball size = absolute(w, operands[0]);
    ball doubled = multiply(w, at_most(w, size, limit), constant(w, -2));
    doubled.error = 0;
    exponential e = split_exponential(w, doubled);
    for (int band = 0; band < POWER_BANDS; band++) {
        double top = ldexp(1, -band);
        double bottom = band == POWER_BANDS - 1 ? 0 : w->recipe.rows > 0 ? top / 2 : top;
        ball power = {bottom, top, .error = e.power.error * top / 2};
        out->absolute = fmax(out->absolute, tanh_error(w->precision, power, e.excess));
    }
    out->absolute += size.hi > limit ? shortfall : 0;
    w->failed |= !(ball_size(e.excess) < 1 && e.excess.error < 0.25);
    ball m = multiply_add(w, e.power, e.excess, add(w, e.power, constant(w, -1)));
    return with_sign_of(w, divide(w, negate(w, m), add(w, m, constant(w, 2))), operands[0]).step;
}
