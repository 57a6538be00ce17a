#include "tensor/precision/derivatives.h"

#include "tensor/precision/rounding.h"

static const interval one = {1, 1};

static interval inverse(interval a)
{
    return a.lo <= 0 && a.hi >= 0 ? (interval){-INFINITY, INFINITY} : enclose(OP_DIVIDE, one, a);
}

/* 1 where `a` is the larger, 0 where `b` is, and between them where either can be. */
static interval is_larger(interval a, interval b)
{
    return a.lo >= b.hi ? one : a.hi <= b.lo ? exactly(0) : (interval){0, 1};
}

double largest_v_log_v(interval v)
{
    double turn = CLAMP(exp(-1), v.lo, v.hi);
    return fmax(turn > 0 ? fabs(turn * log(turn)) : 0, v.hi > 0 ? fabs(v.hi * log(v.hi)) : 0) *
           SAFETY;
}

static void power_derivatives(interval base, interval exponent, interval value, interval out[2])
{
    interval lowered = enclose(OP_SUBTRACT, exponent, one);
    if (base.lo > 0 || lowered.lo > 0)
        out[0] = enclose(OP_MULTIPLY, exponent, enclose(OP_POW, base, lowered));
    else
        out[0] = (interval){0, INFINITY};
    if (base.lo > 0)
        out[1] = enclose(OP_MULTIPLY, value, enclose_unary(OP_LOG, base));
    else
        out[1] = widened(exactly(0), largest_v_log_v(value) / exponent.lo * SAFETY);
}

static interval unary_derivative(operation op, interval a, interval value)
{
    static const interval erf_at_zero = {M_2_SQRTPI - DBL_EPSILON, M_2_SQRTPI + DBL_EPSILON};
    switch (op) {
    case OP_NEGATE:
        return exactly(-1);
    case OP_ABS:
        return a.lo >= 0 ? one : a.hi <= 0 ? exactly(-1) : (interval){-1, 1};
    case OP_SQRT:
        return inverse(enclose(OP_ADD, value, value));
    case OP_EXP:
        return value;
    case OP_LOG:
        return inverse(a);
    case OP_SIN:
        return enclose_unary(OP_COS, a);
    case OP_COS:
        return negated(enclose_unary(OP_SIN, a));
    case OP_ATAN:
        return inverse(enclose(OP_ADD, one, enclose_square(a)));
    case OP_TANH:
        return enclose(OP_SUBTRACT, one, enclose_square(value));
    case OP_ERF:
        return enclose(OP_MULTIPLY, erf_at_zero, enclose_unary(OP_EXP, negated(enclose_square(a))));
    default:
        return one;
    }
}

void enclose_derivatives(operation op, interval a, interval b, interval value, interval out[2])
{
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
        out[0] = one;
        out[1] = exactly(op == OP_ADD ? 1 : -1);
        break;
    case OP_MULTIPLY:
        out[0] = b;
        out[1] = a;
        break;
    case OP_DIVIDE:
        out[0] = inverse(b);
        out[1] = negated(enclose(OP_MULTIPLY, value, out[0]));
        break;
    case OP_MIN:
    case OP_MAX:
        out[0] = op == OP_MAX ? is_larger(a, b) : is_larger(b, a);
        out[1] = (interval){1 - out[0].hi, 1 - out[0].lo};
        break;
    case OP_POW:
        power_derivatives(a, b, value, out);
        break;
    default:
        out[0] = unary_derivative(op, a, value);
        out[1] = exactly(0);
    }
}

double root_response(operation op, interval base, interval exponent, double change)
{
    if (op == OP_SQRT)
        return sqrt(change) * SAFETY;
    if (exponent.lo <= 0)
        return INFINITY;
    double steepest = fmax(exponent.hi, 1) * pow(fmax(base.hi, 1), fmax(exponent.hi - 1, 0));
    return fmax(pow(change, fmin(exponent.lo, 1)), steepest * change) * SAFETY;
}
