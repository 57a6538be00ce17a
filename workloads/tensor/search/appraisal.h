/* Quick estimates of a design's cost and error, which only steer the search. */
#ifndef TENSOR_APPRAISAL_H
#define TENSOR_APPRAISAL_H

#include "tensor/search/space.h"

typedef struct appraiser {
    space *space;
    double divide_cycles;
    /* By node. */
    double *share;       /* of the result's elements that it has */
    bool *is_per_row;    /* it is computed once for a row */
    uint32_t *only_user; /* 0 if it has several */
    uint8_t *used_in;    /* scratch: a bit for each precision of its users */
} appraiser;

/* Its memory belongs to the plan. */
appraiser appraiser_for(space *s);

/* Cycles for an element, of compute and of memory traffic together. */
double appraise_cost(const appraiser *a, const genome *g);

/* The error's bound at the probes, so a proof gives somewhat more. Infinite on overflow. */
double appraise_error(const appraiser *a, const genome *g);

#endif
