/* A graph of codelets, as the scheduler reads it. */
#ifndef RUNTIME_CODELETS_GRAPH_H
#define RUNTIME_CODELETS_GRAPH_H

#include "runtime/plan.h"
#include "swsim/codelet.h"

typedef struct codelet {
    double weight;
    uint32_t first_successor; /* they end at the next codelet's first */
    uint32_t predecessors;
} codelet;

typedef struct dependence_pair {
    sw_codelet before, after;
} dependence_pair;

struct sw_graph {
    sw_plan *plan;
    uint32_t count, room; /* a sealed graph has no room */
    codelet *codelets;    /* with one more, to end the last one's successors */
    uint32_t pair_count, pair_room;
    dependence_pair *pairs; /* until it is sealed */
    bool runs_backwards;    /* some codelet depends on itself or on a later one */
    sw_namer *namer;
    const void *namer_context;
    bool sealed;
    sw_codelet *successors;
    sw_codelet *order; /* NULL if the order of creation will do */
    double *priority;  /* the heaviest chain that starts at each codelet */
    sw_graph_facts facts;
};

static inline const sw_codelet *successors_of(const sw_graph *graph, sw_codelet c)
{
    return graph->successors + graph->codelets[c].first_successor;
}

sw_text codelet_name(const sw_graph *graph, sw_codelet c);

#endif
