/* Floating-point elements of a precision chosen at run time, for the arithmetic of --verify. */
#ifndef SWSIM_ELEMENT_H
#define SWSIM_ELEMENT_H

#include <stdint.h>

typedef enum sw_precision {
    SW_F16,
    SW_F32,
    SW_F64,
    SW_PRECISIONS
} sw_precision;
#define SW_PRECISION_CHOICES "f16|f32|f64"

static inline uint64_t sw_element_bytes(sw_precision precision)
{
    return (uint64_t)2 << precision;
}

/* Convert `count` packed elements to and from doubles. Storing rounds to nearest, ties to even. */
void sw_load_elements(sw_precision precision, const void *elements, double *values, uint64_t count);
void sw_store_elements(sw_precision precision, void *elements, const double *values,
                       uint64_t count);

/* A value in [0, 1) that depends only on `index` and is exact in every precision. */
double sw_test_value(uint64_t index);

#endif
