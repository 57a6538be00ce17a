#include "tensor/precision/reference.h"

enum {
    REFERENCE_BITS = 127,
    DRAWS_PER_SAMPLE = 64
};

static uint64_t scramble(uint64_t bits)
{
    bits = (bits + 0x9E3779B97F4A7C15U) * 0xD6E8FEB86659FD93U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return bits ^ bits >> 32;
}

long double draw_input(interval range, uint64_t seed)
{
    uint64_t style = scramble(seed);
    long double share = (long double)scramble(style) * 0x1p-64L;
    long double small = share / (long double)(UINT64_C(1) << (style >> 8) % 24);
    long double width = (long double)range.hi - range.lo;
    long double value = range.lo + share * width;
    if (style % 8 == 0)
        value = range.lo + (style % 128 == 0 ? 0 : small * width);
    else if (style % 8 == 1)
        value = range.hi - (style % 128 == 1 ? 0 : small * width);
    else if (style % 8 == 2 && range.lo < 0 && range.hi > 0)
        value = small * (style & 8 ? range.lo : range.hi);
    return CLAMP(value, range.lo, range.hi);
}

static long double plain_operation(operation op, long double a, long double b)
{
    static long double (*const unary[OPERATIONS])(long double) = {
        [OP_ABS] = fabsl, [OP_SQRT] = sqrtl, [OP_EXP] = expl,   [OP_LOG] = logl, [OP_SIN] = sinl,
        [OP_COS] = cosl,  [OP_ATAN] = atanl, [OP_TANH] = tanhl, [OP_ERF] = erfl};
    switch (op) {
    case OP_CAST:
        return a;
    case OP_NEGATE:
        return -a;
    case OP_MIN:
        return MIN(a, b);
    case OP_MAX:
        return MAX(a, b);
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POW:
        return powl(a, b);
    default:
        return unary[op](a);
    }
}

long double plain_value(const graph *g, const long double *inputs, long double *scratch)
{
    long double value = 0;
    for (uint32_t i = 0; i < g->count; i++) {
        const node *n = &g->nodes[i];
        value = scratch[i] = n->op == OP_INPUT    ? inputs[n->input]
                             : n->op == OP_NUMBER ? (long double)n->number.high + n->number.low
                                                  : plain_operation(n->op, scratch[n->operands[0]],
                                                                    scratch[n->operands[1]]);
    }
    return value;
}

bool meets_conditions(const problem *p, const long double *inputs, long double *scratch)
{
    plain_value(&p->conditions, inputs, scratch);
    for (uint32_t i = 0; i < p->conditions.count; i++)
        if (p->conditions.nodes[i].is_condition && !(scratch[i] >= 0))
            return false;
    return true;
}

static interval around(double point, interval range)
{
    double radius = fmin(range.hi / 64 - range.lo / 64, fabs(point) / 16);
    return (interval){fmax(point - radius, range.lo), fmin(point + radius, range.hi)};
}

GArray *draw_samples(const problem *p, const double *focus, uint32_t count)
{
    GArray *samples = g_array_sized_new(FALSE, FALSE, sizeof(sample), count);
    g_autofree long double *scratch = g_new(long double, p->conditions.count);
    for (uint64_t draw = 0; samples->len < count && draw < (uint64_t)count * DRAWS_PER_SAMPLE;
         draw++) {
        sample s = {.value = {0}};
        for (uint32_t k = 0; k < p->input_count; k++)
            s.inputs[k] = draw_input(draw % 4 ? p->ranges[k] : around(focus[k], p->ranges[k]),
                                     draw * MOST_INPUTS + k);
        if (meets_conditions(p, s.inputs, scratch))
            g_array_append_val(samples, s);
    }
    return samples;
}

static void evaluate_node(const node *n, const sample *s, mpfr_t *values, mpfr_ptr result)
{
    static int (*const unary[OPERATIONS])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
        [OP_CAST] = mpfr_set,  [OP_NEGATE] = mpfr_neg, [OP_ABS] = mpfr_abs, [OP_SQRT] = mpfr_sqrt,
        [OP_EXP] = mpfr_exp,   [OP_LOG] = mpfr_log,    [OP_SIN] = mpfr_sin, [OP_COS] = mpfr_cos,
        [OP_ATAN] = mpfr_atan, [OP_TANH] = mpfr_tanh,  [OP_ERF] = mpfr_erf};
    static int (*const binary[OPERATIONS])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
        [OP_MIN] = mpfr_min,      [OP_MAX] = mpfr_max,      [OP_ADD] = mpfr_add,
        [OP_SUBTRACT] = mpfr_sub, [OP_MULTIPLY] = mpfr_mul, [OP_DIVIDE] = mpfr_div,
        [OP_POW] = mpfr_pow};
    if (n->op == OP_INPUT) {
        mpfr_set_ld(result, s->inputs[n->input], MPFR_RNDN);
    } else if (n->op == OP_NUMBER) {
        mpfr_set_d(result, n->number.high, MPFR_RNDN);
        mpfr_add_d(result, result, n->number.low, MPFR_RNDN);
    } else if (unary[n->op]) {
        unary[n->op](result, values[n->operands[0]], MPFR_RNDN);
    } else {
        binary[n->op](result, values[n->operands[0]], values[n->operands[1]], MPFR_RNDN);
    }
}

void evaluate_samples(const problem *p, GArray *samples)
{
    uint32_t count = p->value.count;
    g_autofree mpfr_t *values = g_new(mpfr_t, count);
    for (uint32_t i = 0; i < count; i++)
        mpfr_init2(values[i], REFERENCE_BITS);
    for (guint k = 0; k < samples->len; k++) {
        sample *s = &g_array_index(samples, sample, k);
        for (uint32_t i = 0; i < count; i++)
            evaluate_node(&p->value.nodes[i], s, values, values[i]);
        s->value.high = mpfr_get_d(values[count - 1], MPFR_RNDN);
        mpfr_sub_d(values[count - 1], values[count - 1], s->value.high, MPFR_RNDN);
        s->value.low = mpfr_get_d(values[count - 1], MPFR_RNDN);
    }
    for (uint32_t i = 0; i < count; i++)
        mpfr_clear(values[i]);
}
