/* How many more iterations colouring needs to reach the reference's residual. */
#ifndef HPCG_CONVERGENCE_H
#define HPCG_CONVERGENCE_H

#include "hpcg/algorithm.h"

enum {
    MOST_ITERATION_FACTOR = 10 /* as in HPCG */
};

typedef struct convergence {
    bool is_reached;
    uint64_t iterations; /* at least the reference's; just those if it is not reached */
    double residuals[];
} convergence;

/* `name` tells the matrix from the others of a sweep. */
const convergence *converge_by_colours(sw_plan *plan, const problem *p, const char *name,
                                       uint64_t iterations);

#endif
