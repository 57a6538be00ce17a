/* One run of a graph: what the host and the workers share.
 *
 * The host is a first-come resource. It takes each completion when its turn comes, counts down the
 * successors and hands out what it can. So a worker's action can book all of that at once, and the
 * host needs no events of its own. */
#ifndef RUNTIME_CODELETS_DATAFLOW_H
#define RUNTIME_CODELETS_DATAFLOW_H

#include "runtime/codelets/scheduler.h"
#include "runtime/group.h"

typedef struct codelet_log codelet_log;

/* A codelet that a worker may take at a certain time. SW_NO_CODELET tells it to stop. */
typedef struct offer {
    sw_codelet codelet;
    uint32_t signal; /* the host's, counted within this run */
    sim_time at;
    sim_time host_busy_since; /* without a break, until then */
} offer;

typedef struct station {
    offer offers[MOST_HELD]; /* the next to take is first */
    uint32_t offer_count;
    sw_codelet next;         /* under a static policy, the first that is not yet offered */
    uint8_t slot;            /* ready when the first offer is */
    sim_time busy_since;     /* or idle since, while it waits */
    sim_time watching_since; /* SIM_NEVER unless it computes and could take an offer */
    /* For codelets that only compute: fire and wait, until the core's program takes over again. */
    sim_op ops[2];
    sim_source *program;
} station;

/* In ticks. */
typedef struct runtime_costs {
    sim_time flag;       /* a worker's, to say that a codelet is done */
    sim_time completion; /* the host's, to see that */
    sim_time successor;  /* and to count one down */
    sim_time dispatch;
    sim_time signal; /* a worker's, for each successor on another */
    bool is_free;
} runtime_costs;

struct dataflow {
    core_group *group;
    const sw_graph *graph;
    sw_codelet_code code;
    bool prefires, is_static;
    runtime_costs costs;
    scheduler scheduler;
    assignment assignment; /* these two under a static policy */
    sim_time *enabled_at;
    sim_resource host;
    uint32_t unfinished, signals;
    sim_time start, end, host_busy, host_busy_since;
    double worker_busy;
    codelet_log *log; /* NULL unless observed */
    station stations[SIM_MAX_CORES];
};

void codelet_worker(sw_core *core, const void *argument);

/* From the end of one worker's signal to its arrival at another. */
sim_time signal_latency(const dataflow *run, uint32_t from, uint32_t to);

/* Under a static policy, offers the core its next codelet if that is enabled. */
void offer_assigned(dataflow *run, uint32_t core);

#endif
