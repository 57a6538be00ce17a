#include "tensor/precision/interval.h"

#include <float.h>

/* MPFI has no erf, min or max, but they never fall as an operand rises. */
static void enclose_rising(mpfi_ptr result, operation op, mpfi_srcptr a, mpfi_srcptr b)
{
    if (op == OP_ERF) {
        mpfr_erf(&result->left, &a->left, MPFR_RNDD);
        mpfr_erf(&result->right, &a->right, MPFR_RNDU);
    } else {
        (op == OP_MIN ? mpfr_min : mpfr_max)(&result->left, &a->left, &b->left, MPFR_RNDD);
        (op == OP_MIN ? mpfr_min : mpfr_max)(&result->right, &a->right, &b->right, MPFR_RNDU);
    }
}

static void enclose_power(mpfi_ptr result, mpfi_srcptr base, mpfi_srcptr exponent)
{
    if (mpfr_equal_p(&base->left, &base->right) &&
        mpfr_equal_p(&exponent->left, &exponent->right)) {
        mpfr_pow(&result->left, &base->left, &exponent->left, MPFR_RNDD);
        mpfr_pow(&result->right, &base->left, &exponent->left, MPFR_RNDU);
        return;
    }
    mpfi_log(result, base);
    mpfi_mul(result, result, exponent);
    mpfi_exp(result, result);
}

void enclose_precisely(mpfi_ptr result, operation op, mpfi_srcptr a, mpfi_srcptr b)
{
    static int (*const unary[OPERATIONS])(mpfi_ptr, mpfi_srcptr) = {
        [OP_CAST] = mpfi_set, [OP_NEGATE] = mpfi_neg, [OP_ABS] = mpfi_abs,  [OP_SQRT] = mpfi_sqrt,
        [OP_EXP] = mpfi_exp,  [OP_LOG] = mpfi_log,    [OP_SIN] = mpfi_sin,  [OP_COS] = mpfi_cos,
        [OP_TAN] = mpfi_tan,  [OP_ATAN] = mpfi_atan,  [OP_TANH] = mpfi_tanh};
    static int (*const binary[OPERATIONS])(mpfi_ptr, mpfi_srcptr,
                                           mpfi_srcptr) = {[OP_ADD] = mpfi_add,
                                                           [OP_SUBTRACT] = mpfi_sub,
                                                           [OP_MULTIPLY] = mpfi_mul,
                                                           [OP_DIVIDE] = mpfi_div};
    if (unary[op])
        unary[op](result, a);
    else if (binary[op])
        binary[op](result, a, b);
    else if (op == OP_POW)
        enclose_power(result, a, b);
    else
        enclose_rising(result, op, a, b);
}

static mpfi_ptr scratch(size_t index)
{
    static mpfi_t values[3];
    static bool ready;
    for (size_t i = 0; !ready && i < G_N_ELEMENTS(values); i++)
        mpfi_init2(values[i], DBL_MANT_DIG);
    ready = true;
    return values[index];
}

static mpfi_srcptr load(size_t index, interval a)
{
    mpfi_ptr value = scratch(index);
    /* MPFI wants a zero to be +0 on the left and -0 on the right. */
    mpfr_set_d(&value->left, a.lo == 0 ? 0.0 : a.lo, MPFR_RNDD);
    mpfr_set_d(&value->right, a.hi == 0 ? -0.0 : a.hi, MPFR_RNDU);
    return value;
}

interval enclose(operation op, interval a, interval b)
{
    if (op == OP_CAST || op == OP_NEGATE)
        return op == OP_CAST ? a : negated(a);
    /* Reducing a huge argument is slow, and the answer is known. */
    if ((op == OP_SIN || op == OP_COS) && a.hi - a.lo > 7)
        return (interval){-1, 1};
    mpfi_ptr result = scratch(2);
    mpfi_srcptr first = load(0, a);
    enclose_precisely(result, op, first, operations[op].arity == 2 ? load(1, b) : first);
    return (interval){mpfr_get_d(&result->left, MPFR_RNDD), mpfr_get_d(&result->right, MPFR_RNDU)};
}

interval enclose_square(interval a)
{
    interval size = {least_magnitude(a), magnitude(a)};
    return enclose(OP_MULTIPLY, size, size);
}

interval widened(interval a, double radius)
{
    return radius == 0 ? a : enclose(OP_ADD, a, (interval){-radius, radius});
}
