#include "tensor/precision/rounding.h"

#include <string.h>

const struct float_format formats[SW_PRECISIONS] = {
    [SW_F16] = {"f16", 11, -14, 15, 65504},
    [SW_F32] = {"f32", FLT_MANT_DIG, FLT_MIN_EXP - 1, FLT_MAX_EXP - 1, FLT_MAX},
    [SW_F64] = {"f64", DBL_MANT_DIG, DBL_MIN_EXP - 1, DBL_MAX_EXP - 1, DBL_MAX},
};

/* The largest power of two that is at most |value|; 0 for a subnormal double. */
static double binade(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits &= UINT64_C(0x7FF) << 52;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

double round_to_half(double value)
{
    if (!(fabs(value) < 65520))
        return value * INFINITY;
    /* A sum with this has the last place of a half. */
    double shifter = (fabs(value) < 0x1p-14 ? 0x1p-14 : binade(value)) * 0x1.8p42;
    return copysign(value + shifter - shifter, value);
}

/* A power of two is exact, so it counts as the top of the binade below it. */
static double half_ulp(sw_precision precision, double magnitude)
{
    static const double units[SW_PRECISIONS] = {0x1p-11, 0x1p-24, 0x1p-53};
    static const double floors[SW_PRECISIONS] = {0x1p-25, 0x1p-150, DBL_TRUE_MIN};
    double base = binade(magnitude);
    double half = (base == magnitude ? base / 2 : base) * units[precision];
    half = half > floors[precision] ? half : floors[precision];
    return half < magnitude ? half : magnitude;
}

double rounding_error(sw_precision precision, double magnitude, double excess)
{
    double within = half_ulp(precision, magnitude);
    if (excess == 0)
        return within;
    double beyond = half_ulp(precision, (magnitude + excess) * SAFETY);
    return fmax(within, fmin(excess, beyond));
}
