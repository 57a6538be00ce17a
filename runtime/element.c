#include "swsim/element.h"

#include <math.h>
#include <string.h>

/* IEEE binary16 by hand, because not every supported compiler has _Float16. */
enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_NAN = 0x7E00,
    HALF_FRACTION_BITS = 10
};

static double from_half(uint16_t bits)
{
    int exponent = (bits & HALF_INFINITY) >> HALF_FRACTION_BITS;
    int fraction = bits & 0x3FF;
    double magnitude = exponent == 0   ? ldexp(fraction, -24)
                       : exponent < 31 ? ldexp(fraction + 1024, exponent - 25)
                       : fraction == 0 ? INFINITY
                                       : NAN;
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

static uint16_t to_half(double value)
{
    if (isnan(value))
        return HALF_NAN;
    int sign = signbit(value) ? HALF_SIGN : 0;
    if (fabs(value) >= 65520)
        return (uint16_t)(sign | HALF_INFINITY);
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    /* A carry out of the fraction lands in the exponent, where it belongs. */
    int scaled = (int)lrint(ldexp(fabs(value), HALF_FRACTION_BITS - exponent));
    return (uint16_t)(sign | (((exponent + 14) << HALF_FRACTION_BITS) + scaled));
}

void sw_load_elements(sw_precision precision, const void *elements, double *values, uint64_t count)
{
    if (precision == SW_F64)
        memcpy(values, elements, count * sizeof *values);
    else if (precision == SW_F32)
        for (uint64_t i = 0; i < count; i++)
            values[i] = ((const float *)elements)[i];
    else
        for (uint64_t i = 0; i < count; i++)
            values[i] = from_half(((const uint16_t *)elements)[i]);
}

void sw_store_elements(sw_precision precision, void *elements, const double *values, uint64_t count)
{
    if (precision == SW_F64)
        memcpy(elements, values, count * sizeof *values);
    else if (precision == SW_F32)
        for (uint64_t i = 0; i < count; i++)
            ((float *)elements)[i] = (float)values[i];
    else
        for (uint64_t i = 0; i < count; i++)
            ((uint16_t *)elements)[i] = to_half(values[i]);
}

double sw_test_value(uint64_t index)
{
    uint64_t mixed = (index + 1) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 32) * 0x94D049BB133111EBU;
    return (double)(mixed >> 53) * 0x1p-11;
}
