/* How a worker takes up a codelet. Inline, as it runs for every one. */
#ifndef RUNTIME_CODELETS_OFFERS_H
#define RUNTIME_CODELETS_OFFERS_H

#include "runtime/codelets/dataflow.h"
#include "runtime/codelets/log.h"

/* A worker that has waited for its next offer has waited for the host while that was busy. */
static inline void blame_host(const dataflow *run, sim_core *sim)
{
    const station *own = &run->stations[sim->number];
    const offer *next = &own->offers[0];
    sim->spent[ACTIVITY_HOST] +=
        next->at - sim_earlier(next->at, sim_later(own->busy_since, next->host_busy_since));
}

/* The core has caught up, so its slot can stand for the next offer from here on. */
static inline sw_codelet take_offer(dataflow *run, sim_core *sim)
{
    station *own = &run->stations[sim->number];
    offer taken = own->offers[0];
    own->offers[0] = own->offers[1];
    sim->ready[own->slot] = --own->offer_count > 0 ? own->offers[0].at : SIM_NEVER;
    if (UNLIKELY(run->log))
        log_take(run, sim->number, taken);
    if (run->is_static)
        offer_assigned(run, sim->number);
    return taken.codelet;
}

static inline double cycles_of(const dataflow *run, sw_codelet c)
{
    return run->graph->codelets[c].weight * run->code.cycles_per_weight;
}

/* For a codelet that only computes. Returns how long it does. */
static inline sim_time begin_bare_codelet(dataflow *run, sim_core *sim, sw_codelet c)
{
    station *own = &run->stations[sim->number];
    own->busy_since = sim->clock;
    own->ops[0].peer = c;
    ((sw_core *)sim)->operations++;
    return cycles_to_ticks(cycles_of(run, c));
}

#endif
