/* A sound bound on a typed graph's absolute error, by halving the box where it is largest. */
#ifndef TENSOR_PROOF_H
#define TENSOR_PROOF_H

#include "tensor/precision/enclosure.h"

typedef struct proof {
    double bound;  /* infinite if there is trouble, and 0 if no input meets the conditions */
    double floor;  /* no more halving could bring the bound below this */
    bool is_empty; /* no input meets the conditions */
    trouble trouble;
    bool is_certain; /* the trouble stays in a box that cannot be halved */
    uint32_t troubled_node;
    double worst[MOST_INPUTS]; /* the middle of the box that sets the bound */
    interval ranges[];         /* of the nodes, unless there is trouble */
} proof;

/* An effort of 1 takes about a tenth of a second. The result belongs to the plan. */
const proof *prove(sw_plan *plan, const problem *p, const graph *typed, uint32_t effort);

/* Appends all of a problem but its value's graph. */
void problem_append_key(const problem *p, GString *key);

#endif
