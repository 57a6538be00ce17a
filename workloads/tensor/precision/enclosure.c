#include "tensor/precision/enclosure.h"

#include "tensor/precision/derivatives.h"

enclosure *enclosure_new(const problem *p, const graph *typed)
{
    enclosure *e = g_new(enclosure, 1);
    *e = (enclosure){p, typed, g_new0(cell, typed->count), g_new0(cell, p->conditions.count),
                     .active = g_new(const affine *, p->conditions.count)};
    return e;
}

void enclosure_free(enclosure *e)
{
    g_free(e->cells);
    g_free(e->condition_cells);
    g_free(e->active);
    g_free(e);
}

static void enclose_leaf(const enclosure *e, const node *n, const interval *box, cell *c)
{
    uint32_t width = e->problem->input_count;
    c->range = n->op == OP_INPUT ? box[n->input] : enclose_number(n->number);
    affine_from_range(&c->form, width, c->range);
    for (uint32_t k = 0; k < width; k++)
        c->spread[k] = 0;
    if (n->op == OP_INPUT) {
        c->spread[n->input] = c->form.slope[n->input] =
            nextafter(reach(c->range, c->form.centre), INFINITY);
        c->form.rest = 0;
    }
}

static trouble check_domain(operation op, interval a, interval b)
{
    if (op == OP_DIVIDE && b.lo <= 0 && b.hi >= 0)
        return TROUBLE_ZERO_DIVISOR;
    if ((op == OP_SQRT || op == OP_POW) && a.lo < 0)
        return TROUBLE_NEGATIVE;
    if ((op == OP_LOG || (op == OP_POW && b.lo <= 0)) && a.lo <= 0)
        return TROUBLE_NOT_POSITIVE;
    return TROUBLE_NONE;
}

static void linearise(const enclosure *e, operation op, const cell *a, const cell *b, cell *c)
{
    uint32_t width = e->problem->input_count;
    affine_operand operands[2] = {
        {&a->form, a->range, CLAMP(a->form.centre, a->range.lo, a->range.hi), c->derivatives[0]},
        {&b->form, b->range, CLAMP(b->form.centre, b->range.lo, b->range.hi), c->derivatives[1]}};
    /* Moving one factor at a time, the first meets only the other's point. */
    if (op == OP_MULTIPLY)
        operands[0].derivative = exactly(operands[1].point);
    affine_linearise(&c->form, width,
                     enclose(op, exactly(operands[0].point), exactly(operands[1].point)), operands,
                     operations[op].arity);
    if (!(c->form.rest < c->range.hi / 2 - c->range.lo / 2))
        affine_from_range(&c->form, width, c->range);
    c->range = affine_narrow(&c->form, width, c->range);
    for (uint32_t i = 0; i < e->active_count; i++)
        c->range = affine_narrow_given(&c->form, e->active[i], width, c->range);
    double gains[2] = {fmin(magnitude(c->derivatives[0]), 1e100),
                       fmin(magnitude(c->derivatives[1]), 1e100)};
    for (uint32_t k = 0; k < width; k++)
        c->spread[k] = fmin(gains[0] * a->spread[k] + gains[1] * b->spread[k], 1e200);
}

/* The node as a real operation on its operands' ranges. */
static trouble enclose_node(const enclosure *e, const node *n, const interval *box, cell *cells,
                            cell *c)
{
    if (operations[n->op].arity == 0) {
        enclose_leaf(e, n, box, c);
        return TROUBLE_NONE;
    }
    const cell *a = &cells[n->operands[0]];
    const cell *b = &cells[n->operands[1]];
    trouble found = check_domain(n->op, a->range, b->range);
    if (found != TROUBLE_NONE)
        return found;
    c->range = n->op == OP_MULTIPLY && a == b ? enclose_square(a->range)
                                              : enclose(n->op, a->range, b->range);
    if (!is_bounded(c->range))
        return TROUBLE_OVERFLOW;
    enclose_derivatives(n->op, a->range, b->range, c->range, c->derivatives);
    linearise(e, n->op, a, b, c);
    return TROUBLE_NONE;
}

/* Conditions that cannot be evaluated on the box are left out, which is safe. */
static void enclose_conditions(enclosure *e, const interval *box)
{
    const graph *conditions = &e->problem->conditions;
    uint32_t active = e->active_count = 0;
    e->is_excluded = false;
    for (uint32_t i = 0; i < conditions->count && !e->is_excluded; i++) {
        cell *c = &e->condition_cells[i];
        if (enclose_node(e, &conditions->nodes[i], box, e->condition_cells, c) != TROUBLE_NONE)
            break;
        e->is_excluded = conditions->nodes[i].is_condition && c->range.hi < 0;
        if (conditions->nodes[i].is_condition && c->range.lo < 0)
            e->active[active++] = &c->form;
    }
    e->active_count = active;
}

double function_error(const accuracy *a, interval range)
{
    return a->absolute + a->relative * magnitude(range) +
           (a->logarithmic > 0 ? a->logarithmic * largest_v_log_v(range) : 0);
}

/* A sum is a multiple of its operands' last place, so it is exact if it is small enough. */
static bool adds_exactly(interval a, interval b, interval sum)
{
    double least = fmin(least_magnitude(a), least_magnitude(b));
    return magnitude(a) == 0 || magnitude(b) == 0 ||
           (least > 0 && magnitude(sum) <= ldexp(2, ilogb(least)));
}

static double rounding_of(const enclosure *e, const node *n, const cell *c, double excess)
{
    double usual = rounding_error(n->precision, magnitude(c->range), excess);
    double factor = 0;
    switch (n->op) {
    case OP_NUMBER:
        return fabs(round_to(n->precision, n->number.high) - n->number.high - n->number.low) +
               n->number.radius;
    case OP_CAST:
        return n->precision < e->typed->nodes[n->operands[0]].precision ? usual : 0;
    case OP_NEGATE:
    case OP_ABS:
    case OP_MIN:
    case OP_MAX:
        return 0;
    case OP_ADD:
    case OP_SUBTRACT:
        return adds_exactly(e->cells[n->operands[0]].range, e->cells[n->operands[1]].range,
                            c->range)
                   ? 0
                   : usual;
    default:
        if (!scales_exactly(e->typed, n, &factor))
            return usual;
        return fabs(factor) < 1 && least_magnitude(c->range) < least_normal(n->precision)
                   ? fmin(usual, rounding_error(n->precision, least_normal(n->precision), 0))
                   : 0;
    }
}

static double inherited_error(const enclosure *e, const node *n, cell *c)
{
    double total = 0;
    for (uint32_t k = 0; k < operations[n->op].arity; k++) {
        const cell *operand = &e->cells[n->operands[k]];
        /* An exact operand passes on nothing, however steep the operation. */
        if (operand->error == 0) {
            c->derivatives[k] = is_bounded(c->derivatives[k]) ? c->derivatives[k] : exactly(0);
            continue;
        }
        double passed = magnitude(c->derivatives[k]) * operand->error;
        if (k == 0 && (n->op == OP_SQRT || n->op == OP_POW))
            passed = fmin(passed, root_response(n->op, operand->range,
                                                e->cells[n->operands[1]].range, operand->error));
        total += passed;
    }
    return total;
}

static trouble add_errors(const enclosure *e, const node *n, cell *c)
{
    double before_rounding = 0;
    for (uint32_t k = 0; is_elementary(n->op) && k < operations[n->op].arity; k++)
        if (!contains(n->accuracy.domain[k], e->cells[n->operands[k]].range))
            return TROUBLE_OUTSIDE;
    if (is_elementary(n->op))
        before_rounding = function_error(&n->accuracy, c->range) * SAFETY;
    c->own_error = (before_rounding + rounding_of(e, n, c, before_rounding)) * SAFETY;
    c->error = c->own_error + inherited_error(e, n, c);
    c->form.rest = (c->form.rest + c->own_error) * (1 + DBL_EPSILON);
    /* Rounding never changes an order, so it keeps a sign or an exact end. */
    interval held = widened(c->range, before_rounding);
    c->range =
        hull(held, (interval){round_to(n->precision, held.lo), round_to(n->precision, held.hi)});
    return is_bounded(c->range) ? TROUBLE_NONE : TROUBLE_OVERFLOW;
}

static void add_sensitivity(cell *operand, interval sensitivity, interval derivative)
{
    bool is_unit = derivative.lo == derivative.hi && fabs(derivative.lo) == 1;
    interval part = !is_unit            ? enclose(OP_MULTIPLY, sensitivity, derivative)
                    : derivative.lo > 0 ? sensitivity
                                        : negated(sensitivity);
    operand->sensitivity =
        magnitude(operand->sensitivity) == 0 ? part : enclose(OP_ADD, operand->sensitivity, part);
}

/* Unlike the errors that were passed forwards, this sum sees where two paths cancel. */
static double weigh_backwards(const enclosure *e)
{
    uint32_t count = e->typed->count;
    for (uint32_t i = 0; i < count; i++)
        e->cells[i].sensitivity = exactly(i == count - 1);
    double total = 0;
    for (uint32_t i = count; i-- > 0;) {
        const node *n = &e->typed->nodes[i];
        const cell *c = &e->cells[i];
        if (!is_bounded(c->sensitivity))
            return INFINITY;
        total += magnitude(c->sensitivity) * c->own_error;
        for (uint32_t k = 0; k < operations[n->op].arity; k++) {
            if (!is_bounded(c->derivatives[k]))
                return INFINITY;
            add_sensitivity(&e->cells[n->operands[k]], c->sensitivity, c->derivatives[k]);
        }
    }
    return total;
}

void enclose_box(enclosure *e, const interval *box)
{
    enclose_conditions(e, box);
    e->trouble = TROUBLE_NONE;
    e->has_sensitivities = false;
    e->bound = e->is_excluded ? 0 : INFINITY;
    for (uint32_t i = 0; i < e->typed->count && !e->is_excluded && !e->trouble; i++) {
        const node *n = &e->typed->nodes[i];
        e->troubled_node = i;
        e->trouble = enclose_node(e, n, box, e->cells, &e->cells[i]);
        e->trouble = e->trouble ? e->trouble : add_errors(e, n, &e->cells[i]);
        if (!e->trouble && !isfinite(e->cells[i].error))
            e->trouble = TROUBLE_UNBOUNDED;
    }
    if (e->is_excluded || e->trouble)
        return;
    double weighed = weigh_backwards(e);
    e->has_sensitivities = isfinite(weighed);
    e->bound = fmin(weighed, e->cells[e->typed->count - 1].error) * SAFETY;
}

static void add_promise(const cell *c, uint32_t width, double weight, double *promise)
{
    double total = 0;
    for (uint32_t k = 0; k < width; k++)
        total += c->spread[k];
    double size = magnitude(c->range);
    for (uint32_t k = 0; k < width && total > 0 && size > 0; k++)
        promise[k] += weight * (c->range.hi / size - c->range.lo / size) * (c->spread[k] / total);
}

/* An input promises much if it makes values vary by a large share of their size. */
void enclosure_promise(const enclosure *e, double *promise)
{
    uint32_t width = e->problem->input_count;
    for (uint32_t k = 0; k < width; k++)
        promise[k] = 0;
    const node *troubled = &e->typed->nodes[e->troubled_node];
    for (int k = e->trouble == TROUBLE_ZERO_DIVISOR; e->trouble && k < 2; k++)
        add_promise(&e->cells[troubled->operands[k]], width, 1, promise);
    for (uint32_t i = 0; !e->trouble && i < e->typed->count; i++) {
        const cell *c = &e->cells[i];
        double share = e->has_sensitivities && e->bound > 0
                           ? fmin(magnitude(c->sensitivity) * c->own_error / e->bound, 1)
                           : 0;
        add_promise(c, width, share + 1.0 / e->typed->count, promise);
    }
}
