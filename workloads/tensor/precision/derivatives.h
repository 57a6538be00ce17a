/* How each operation responds to its operands. */
#ifndef TENSOR_DERIVATIVES_H
#define TENSOR_DERIVATIVES_H

#include "tensor/precision/interval.h"

/* Encloses the derivatives by each operand, given that the results lie in `value`. At the zero of
 * a root they are not bounded. */
void enclose_derivatives(operation op, interval a, interval b, interval value, interval out[2]);

/* How far sqrt or pow can move when its base moves by `change`, also at zero. */
double root_response(operation op, interval base, interval exponent, double change);

/* The largest |v log v| in a range that is not negative. */
double largest_v_log_v(interval v);

#endif
