/* Functions without range reduction: one polynomial, or for erf a table of them. */
#include "tensor/functions/workshop.h"

static shape shape_for(operation op, ball x, sw_precision precision)
{
    static const curve curves[OPERATIONS] = {
        [OP_EXP] = CURVE_EXP,   [OP_LOG] = CURVE_LOG,   [OP_SIN] = CURVE_SIN, [OP_COS] = CURVE_COS,
        [OP_ATAN] = CURVE_ATAN, [OP_TANH] = CURVE_TANH, [OP_ERF] = CURVE_ERF};
    if (op != OP_EXP && x.lo <= 0 && x.hi >= 0)
        return (shape){curves[op], .first = op != OP_COS, .stride = 2, .terms = 1};
    return (shape){curves[op], round_to(precision, (double)((x.lo + x.hi) / 2)), .stride = 1,
                   .terms = 1};
}

step_id by_one_polynomial(workshop *w, operation op, const ball operands[2], accuracy *out)
{
    ball x = operands[0];
    double shortfall = 0;
    if (op == OP_TANH || op == OP_ERF) {
        double limit = saturation_point(op, w->recipe.tolerance, &shortfall);
        shortfall = ball_size(x) > limit ? shortfall : 0;
        x = at_least(w, at_most(w, x, limit), -limit);
        /* A range that is all saturated still needs some width to fit on. */
        x.lo = MIN(x.lo, limit - 0.25);
        x.hi = MAX(x.hi, 0.25 - limit);
    }
    /* Sollya is slow on a hopeless fit, and a draft's few points might not show that it is one. */
    long double widest = op == OP_LOG    ? 4 * x.lo
                         : op == OP_ATAN ? 4 * MAX(MAX(x.lo, -x.hi), 1)
                                         : 16;
    w->failed |=
        op == OP_POW || !(x.hi - x.lo <= widest) || x.lo == x.hi || (op == OP_LOG && x.lo <= 0);
    if (w->failed)
        return x.step;
    shape s = shape_for(op, x, w->precision);
    double size = 0;
    for (int i = 0; i <= 4; i++)
        size = fmax(size, (double)fabsl(curve_value(s.curve, x.lo + (x.hi - x.lo) * i / 4)));
    w->failed |= !(size > least_normal(w->precision) && size < formats[w->precision].largest);
    ball r = s.centre == 0 ? x : add(w, x, constant(w, -s.centre));
    /* Sterbenz's lemma. */
    if (s.centre != 0 && MIN(x.lo / s.centre, x.hi / s.centre) >= 0.5 &&
        MAX(x.lo / s.centre, x.hi / s.centre) <= 2)
        r.error = 0;
    ball value = approximate(w, s, r, w->recipe.tolerance * size);
    out->absolute = value.before_rounding + shortfall;
    return value.step;
}

typedef struct pieces {
    double spacing; /* of their centres, from 0 */
    double reach;   /* of each, from its centre */
    polynomial polynomials[MOST_ERF_PIECES];
} pieces;

/* The first piece has no constant term, so that erf keeps its digits near zero. */
static shape piece_shape(const workshop *w, const pieces *all, uint32_t k, uint32_t degree)
{
    return (shape){CURVE_ERF,
                   round_to(w->precision, k * all->spacing),
                   k == 0 ? 0 : -all->reach,
                   all->reach,
                   k == 0,
                   1,
                   degree + (k > 0),
                   w->precision};
}

static void fill_pieces(const workshop *w, int32_t k, const void *context, double *values)
{
    (void)w;
    const polynomial *p = &((const pieces *)context)->polynomials[k];
    for (uint32_t i = 0; i < p->shape.terms; i++)
        values[p->shape.first + i] = p->coefficients[i];
}

/* All have the degree that the hardest one needs. Returns their largest error. */
static double make_pieces(workshop *w, pieces *all)
{
    uint32_t degree = 1;
    for (uint32_t k = 0; k < w->recipe.rows && !w->failed; k++) {
        polynomial p = polynomial_draft_within(piece_shape(w, all, k, degree), w->recipe.tolerance);
        degree = shape_degree(&p.shape);
        w->failed |= !isfinite(p.error) || degree >= MOST_COEFFICIENTS;
    }
    double error = 0;
    for (uint32_t k = 0; k < w->recipe.rows && !w->failed; k++) {
        polynomial *p = &all->polynomials[k];
        *p = make_polynomial(w, piece_shape(w, all, k, degree), w->recipe.tolerance);
        ball r = ball_rounded(w->precision, ball_between(p->shape.lo, p->shape.hi));
        ball value = polynomial_at(p, r);
        /* The table's zero constant follows the first piece's last product, in the same step. */
        error = fmax(error, value.before_rounding);
        w->failed |= shape_degree(&p->shape) != degree;
    }
    return error;
}

step_id erf_by_pieces(workshop *w, operation op, const ball operands[2], accuracy *out)
{
    w->failed |= w->recipe.rows == 0 || w->recipe.rows > MOST_ERF_PIECES;
    if (w->failed)
        return operands[0].step;
    double shortfall = 0;
    ball size = absolute(w, operands[0]);
    double limit =
        fmin(saturation_point(op, w->recipe.tolerance, &shortfall), ceil(4 * (double)size.hi) / 4);
    shortfall = size.hi > limit ? shortfall : 0;
    size = at_most(w, size, limit);
    double density = floor((w->recipe.rows - 1) / limit * 8) / 8;
    double slack = 0;
    ball k = nearest_integer(w, size, density, &slack);
    w->failed |= slack > 0 || !(density > 0);
    pieces all = {round_to(w->precision, 1 / density),
                  .reach = (0.5 + 2.01 * unit_roundoff(w->precision) * w->recipe.rows) / density};
    out->absolute = make_pieces(w, &all) + shortfall;
    if (w->failed)
        return size.step;
    table t = {.columns = w->degree + 1};
    g_snprintf(t.name, sizeof t.name, "erf %g %u", density, w->degree);
    uint32_t index = add_table(w, t, fill_pieces, &all);
    step_id coefficients[MOST_COEFFICIENTS];
    for (uint32_t i = 0; i < t.columns; i++)
        coefficients[i] = look_up(w, index, i, k, 0, 0).step;
    step_id centre = multiply(w, k, constant(w, all.spacing)).step;
    ball value = {.step = add_horner(w, &all.polynomials[1].shape, coefficients,
                                     add_step(w, STEP_SUBTRACT, size.step, centre, size.step))};
    return with_sign_of(w, value, operands[0]).step;
}
