/* The dynamic stage: simulates the candidates, and takes the fastest that passes both on samples
 * and in a proof. */
#ifndef TENSOR_CHOICE_H
#define TENSOR_CHOICE_H

#include "tensor/search/space.h"

/* Plain data. */
typedef struct choice {
    enum {
        CHOICE_MADE,
        CHOICE_UNREACHABLE, /* `bound` is the least that can be proven */
        CHOICE_UNPROVEN,    /* with its generated functions, `node` has `trouble` */
        CHOICE_NO_METHOD,   /* for the call at `node` */
    } status;
    design design;
    double bound;
    double observed; /* NaN if no sample meets the conditions */
    uint32_t samples;
    uint32_t node;
    trouble trouble;
} choice;

/* If no design fits the LDM with these settings, the choice is one that does not. */
const choice *choose(space *s, job_settings settings);

#endif
