/* Affine forms over the inputs of a box. They keep what intervals lose: that two values move
 * together. */
#ifndef TENSOR_AFFINE_H
#define TENSOR_AFFINE_H

#include "tensor/precision/graph.h"

/* centre + the sum of slope[k] e[k], give or take `rest`, where e[k] runs from -1 to 1 as input k
 * crosses the box. */
typedef struct affine {
    double centre, rest;
    double slope[MOST_INPUTS];
} affine;

/* One operand's part in an operation: a point of its range, and the derivatives from there. */
typedef struct affine_operand {
    const affine *form;
    interval range;
    double point;
    interval derivative;
} affine_operand;

/* `width` is the number of inputs. */
void affine_from_range(affine *form, uint32_t width, interval range);

/* By the mean value theorem, from the result's value at the operands' points. */
void affine_linearise(affine *form, uint32_t width, interval at_points,
                      const affine_operand *operands, uint32_t count);

/* Cuts `range` to the values that the form can take. */
interval affine_narrow(const affine *form, uint32_t width, interval range);

/* The same, where `condition` is not negative. */
interval affine_narrow_given(const affine *form, const affine *condition, uint32_t width,
                             interval range);

#endif
