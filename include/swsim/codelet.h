/* Codelets: tasks that run to completion on a worker once all that they depend on is done.
 * docs/codelets.md describes the runtime and its costs. */
#ifndef SWSIM_CODELET_H
#define SWSIM_CODELET_H

#include "swsim/core.h"

/* ---- Building a graph, while planning ---- */

typedef struct sw_graph sw_graph;
typedef uint32_t sw_codelet; /* numbered from 0, in the order created */

#define SW_NO_CODELET UINT32_MAX
enum {
    SW_MAX_CODELETS = 1 << 26,
    SW_MAX_DEPENDENCES = 1 << 28
};

/* The graph belongs to the plan. The counts only reserve room, and may be 0. */
sw_graph *sw_graph_new(sw_plan *plan, uint64_t codelets, uint64_t dependences);

/* The weight is the codelet's expected time, in any unit. Priorities follow from it. */
sw_codelet sw_create(sw_graph *graph, double weight);

/* `after` waits for `before`. Both must exist. */
void sw_depend(sw_graph *graph, sw_codelet before, sw_codelet after);

/* Optional: names for timelines and messages, in place of numbers. */
typedef sw_text sw_namer(sw_codelet codelet, const void *context);
void sw_graph_name(sw_graph *graph, sw_namer *namer, const void *context);

/* Ends the building. Refuses a cycle, with the codelets on it, at the line of `key`. */
bool sw_graph_seal(sw_graph *graph, const char *key);

/* ---- A sealed graph ---- */

typedef struct sw_graph_facts {
    uint64_t codelets, dependences;
    uint64_t levels;            /* codelets on the longest chain */
    double work, critical_path; /* in weights */
} sw_graph_facts;

sw_graph_facts sw_graph_measure(const sw_graph *graph);
double sw_weight(const sw_graph *graph, sw_codelet codelet);
const sw_codelet *sw_successors(const sw_graph *graph, sw_codelet codelet, uint32_t *count);

/* The codelet at `position` in an order that respects every dependence. */
sw_codelet sw_in_order(const sw_graph *graph, uint32_t position);

/* ---- Running it ---- */

typedef enum sw_policy {
    SW_FIFO,
    SW_CRITICAL_PATH, /* the longest chain of weights that starts at a codelet goes first */
    SW_LOCALITY,      /* the same, but a core keeps a codelet that it has just enabled */
    SW_STATIC,        /* assigned beforehand; the workers signal each other, without the host */
} sw_policy;
#define SW_POLICY_CHOICES "fifo|critical|locality|static"

typedef struct sw_schedule {
    sw_policy policy;
    bool prefire; /* a core takes its next codelet, and fetches for it, while one fires */
    bool is_free; /* the launch, the scheduling and the signals take no time */
    /* The host's time for each dispatch and completion, in worker cycles. At 0 it follows from the
     * host's caches. */
    double dispatch_cycles, completion_cycles;
} sw_schedule;

/* Where a codelet runs. */
typedef struct sw_firing {
    sw_codelet codelet;
    sw_codelet previous; /* the last to use this buffer, or SW_NO_CODELET */
    sw_buffer buffer;
} sw_firing;

/* What codelets do. Each is also free to make a worker's other calls, except barriers. */
typedef struct sw_codelet_code {
    /* Optional: starts fetching the inputs. */
    sw_token (*fetch)(sw_core *core, const sw_firing *firing, const void *context);
    /* Computes, stores the results and waits for that. If it is NULL, a codelet only computes for
     * its weight times `cycles_per_weight`. */
    void (*fire)(sw_core *core, const sw_firing *firing, const void *context);
    const void *context;
    uint64_t buffer_bytes; /* of scratchpad for one codelet; prefiring takes two */
    double cycles_per_weight;
} sw_codelet_code;

/* In worker cycles. */
typedef struct sw_graph_times {
    double makespan;  /* from the end of the launch until the last codelet is done */
    double scheduler; /* the host's busy time */
    double idle;      /* a worker's mean time without a codelet to fire */
} sw_graph_times;

/* Host only. Launches the workers, runs every codelet once and joins. */
sw_graph_times sw_graph_run(sw_core *host, const sw_graph *graph, sw_schedule schedule,
                            sw_codelet_code code);

#endif
