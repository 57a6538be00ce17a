/* Runs a routine in doubles, rounding after each step. A double has more than twice the digits of
 * a float, so this gives the very results of the narrower arithmetic. */
#include "tensor/code/routine.h"

static double mantissa_of(double value, int *exponent)
{
    double fraction = frexp(value, exponent);
    *exponent -= fraction < LEAST_MANTISSA;
    return fraction < LEAST_MANTISSA ? 2 * fraction : fraction;
}

static double look_up(const routine *r, const unsigned char *image, const step *s, double k)
{
    const table *t = routine_table(r, s->index);
    uint64_t row = ((uint64_t)llrint(k) - (uint64_t)t->first) & (t->rows - 1);
    uint64_t entry = row * t->columns + (uint64_t)s->number;
    double value = 0;
    sw_load_elements(t->precision, image + t->offset + entry * sw_element_bytes(t->precision),
                     &value, 1);
    return value;
}

static double handle_bits(const step *s, double a, double b)
{
    int exponent = 0;
    if (s->kind == STEP_SCALE)
        return ldexp(a, (int)lrint(floor(b / s->number)));
    if (s->kind == STEP_FLIP)
        return llrint(b) & 1 ? -a : a;
    double mantissa = mantissa_of(a, &exponent);
    return s->kind == STEP_MANTISSA ? mantissa : exponent;
}

#define EACH(expression)                                                                           \
    for (uint32_t i = 0; i < count; i++)                                                           \
        out[i] = expression;                                                                       \
    break

static void run_step(const step *s, const double *a, const double *b, const double *c,
                     uint32_t count, double *out)
{
    switch (s->kind) {
    case STEP_CONSTANT:
        EACH(s->number);
    case STEP_INPUT:
    case STEP_CONVERT:
        EACH(a[i]);
    case STEP_NEGATE:
        EACH(-a[i]);
    case STEP_ABS:
        EACH(fabs(a[i]));
    case STEP_MIN:
        EACH(a[i] > b[i] ? b[i] : a[i]);
    case STEP_MAX:
        EACH(a[i] < b[i] ? b[i] : a[i]);
    case STEP_ADD:
        EACH(a[i] + b[i]);
    case STEP_SUBTRACT:
        EACH(a[i] - b[i]);
    case STEP_MULTIPLY:
        EACH(a[i] * b[i]);
    case STEP_DIVIDE:
        EACH(a[i] / b[i]);
    case STEP_SQRT:
        EACH(sqrt(a[i]));
    case STEP_FMA:
        EACH(s->precision == SW_F32 ? fmaf((float)a[i], (float)b[i], (float)c[i])
                                    : fma(a[i], b[i], c[i]));
    case STEP_COPYSIGN:
        EACH(copysign(a[i], b[i]));
    case STEP_SELECT:
        EACH(a[i] < 0 ? b[i] : c[i]);
    default:
        EACH(handle_bits(s, a[i], b[i]));
    }
}

const double *routine_run(const routine *r, const unsigned char *image, value_block *inputs,
                          uint32_t count, value_block *values)
{
    for (step_id id = 0; id <= r->result; id++) {
        const step *s = routine_step(r, id);
        const double *a = s->kind == STEP_INPUT ? inputs[s->index] : values[s->operands[0]];
        double *out = values[id];
        for (uint32_t i = 0; s->kind == STEP_LOOKUP && i < count; i++)
            out[i] = look_up(r, image, s, a[i]);
        if (s->kind != STEP_LOOKUP)
            run_step(s, a, values[s->operands[1]], values[s->operands[2]], count, out);
        for (uint32_t i = 0; s->precision != SW_F64 && i < count; i++)
            out[i] = round_to(s->precision, out[i]);
    }
    return values[r->result];
}
