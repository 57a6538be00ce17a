/* The operations that are computed and analysed: a formula with its constants folded. */
#ifndef TENSOR_GRAPH_H
#define TENSOR_GRAPH_H

#include "tensor/precision/interval.h"
#include "tensor/precision/rounding.h"

enum {
    MOST_INPUTS = SW_MAX_FAMILY,
    MOST_NODES = 1000,
    MOST_CALLS = 64
};

/* Within `radius` of high + low. */
typedef struct real_number {
    double high, low, radius;
} real_number;

/* Before its last rounding, a generated function f errs by at most
 * absolute + relative |f| + logarithmic |f log f|, if its operands are in their domains. */
typedef struct accuracy {
    double absolute, relative, logarithmic;
    interval domain[2];
} accuracy;

typedef struct node {
    operation op;
    uint32_t operands[2]; /* earlier nodes; with one operand, both are that */
    uint32_t input;
    real_number number;
    position where;
    bool is_condition; /* it is never negative */
    /* Only in a typed graph. */
    sw_precision precision;
    uint32_t untyped; /* the node that this computes or converts */
    accuracy accuracy;
} node;

/* The last node is the result. */
typedef struct graph {
    node *nodes;
    uint32_t count;
} graph;

typedef struct problem {
    graph value; /* ends with an OP_CAST, which stands for the result's tensor */
    graph conditions;
    /* The inputs of the value, which are tensors, and then any that only conditions use. */
    uint32_t tensor_count, input_count;
    const char *names[MOST_INPUTS];
    interval ranges[MOST_INPUTS];
} problem;

interval enclose_number(real_number number);

/* The graph with a precision for each node. Operands are converted to their user's precision, and
 * functions are correctly rounded everywhere. Free its nodes with g_free. */
graph graph_typed(const graph *untyped, const uint8_t *precisions);

/* In a typed graph: whether the node scales by a power of two, which does not round. */
bool scales_exactly(const graph *typed, const node *n, double *factor);

/* Appends all that the analysis of a graph depends on. */
void graph_append_key(const graph *g, GString *key);

#endif
