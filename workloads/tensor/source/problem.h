/* From a statement to the graphs that are analysed. Constants are folded, a whole or half power
 * becomes products and a root, and tan becomes sin over cos. */
#ifndef TENSOR_PROBLEM_H
#define TENSOR_PROBLEM_H

#include "tensor/precision/graph.h"
#include "tensor/source/statement.h"

/* The nodes and names belong to the plan, but their positions to the statement. */
bool problem_build(sw_plan *plan, const statement *s, problem *out);

#endif
