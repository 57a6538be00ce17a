/* From a graph and the choices for it to a routine. */
#ifndef TENSOR_LOWER_H
#define TENSOR_LOWER_H

#include "tensor/functions/function.h"

/* The choices for a problem. Plain data. */
typedef struct design {
    uint8_t precisions[MOST_NODES]; /* by node */
    /* By call, in the order of their nodes. */
    call calls[MOST_CALLS];
    recipe recipes[MOST_CALLS];
} design;

typedef struct program {
    routine *routine;
    graph typed; /* with the accuracy of each function */
    generated functions[MOST_CALLS];
    sw_precision storage[MOST_INPUTS + 1]; /* of the inputs, then of the result */
} program;

/* NULL if a function cannot be generated. Its node then goes to `failed`, unless that is NULL. */
program *program_new(const problem *p, const design *d, bool is_draft, uint32_t *failed);
void program_free(program *built);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(program, program_free)

#endif
