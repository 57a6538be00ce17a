/* What can be chosen for a problem, and how much each choice matters to its error. */
#ifndef TENSOR_SPACE_H
#define TENSOR_SPACE_H

#include "tensor/functions/menu.h"
#include "tensor/kernel/job.h"
#include "tensor/precision/proof.h"

enum {
    PROBES = 48
};

typedef struct precision_limits {
    sw_precision least, most;
} precision_limits;

typedef struct request {
    const problem *problem;
    const broadcast *broadcast;
    precision_limits operations, storage;
    menu_options functions;
    double target; /* 0 for full accuracy */
} request;

/* A node at each of some sample inputs. */
typedef struct probe_row {
    double sensitivity[PROBES], size[PROBES];
    double rounding[SW_PRECISIONS][PROBES]; /* the result's error if the node is rounded */
    bool rounds[PROBES];                    /* its own operation does */
} probe_row;

/* A call's variants that no other beats in both cost and error, the most accurate first. */
typedef struct ladder {
    uint32_t count;
    struct rung {
        const variant *variant;
        double error, cost;
    } rungs[];
} ladder;

/* A design in brief: for each node its precision, and then for each call's node its rung. */
typedef uint8_t genome;

typedef struct space {
    sw_plan *plan;
    request request;
    uint32_t count;    /* of nodes */
    interval *ranges;  /* by node */
    probe_row *probes; /* by node; NULL until needed */
    double worst[MOST_INPUTS];
    const ladder *(*ladders)[SW_PRECISIONS]; /* by node; NULL until needed */
    double byte_cycles[2];                   /* of a core's time, while all use the memory */
} space;

/* Analyses the most precise program with ideal functions. `survey` is the proof of `typed`. */
graph space_survey_graph(const request *r);
space *space_new(sw_plan *plan, const request *r, const graph *typed, const proof *survey);

space *space_like(const space *original, const request *r); /* for the same problem */

precision_limits space_limits(const request *r, uint32_t index);
const probe_row *space_probes(space *s);
const ladder *space_ladder(space *s, uint32_t index, sw_precision precision);

/* The cheapest rung with at most this error, or with nearly the least. */
uint8_t ladder_pick(const ladder *l, double error);

/* Everything as near to `precision` as it can be, with functions of full accuracy or else the most
 * accurate. Returns the node of a call that cannot be generated at all, or 0. */
uint32_t space_uniform(space *s, sw_precision precision, bool most_accurate, genome *out);

void space_design(space *s, const genome *g, design *out);

#endif
