/* What a row costs at each level of a cache hierarchy, and the parts of it that cores share. */
#ifndef MODELS_HIERARCHY_H
#define MODELS_HIERARCHY_H

#include "models/lru.h"
#include "models/machine.h"
#include "swsim/threads.h"

/* Cores take turns of this length, so shared parts see their requests in order to within that. */
#define TURN_TICKS ((sim_time)2048 * TICKS_PER_CYCLE)

/* A first-come resource whose requests may be up to a turn out of order. It keeps the idle time of
 * two turns as credit, so that a turn's whole load fits before its start. Only a longer overload
 * makes requests wait. */
typedef struct loose_resource {
    sim_time free_at;
} loose_resource;

static inline sim_time loose_book(loose_resource *resource, sim_time now, sim_time duration)
{
    resource->free_at =
        sim_later(resource->free_at + 2 * TURN_TICKS, now) - 2 * TURN_TICKS + duration;
    return resource->free_at;
}

typedef struct level_cost {
    sim_time latency; /* more than a hit in the first level */
    sim_time fill;    /* of the core's own path */
    sim_time tail;    /* from the first line of a scattered row to its last */
    sim_time access;  /* of a CPU's first level, which loads and stores need too */
    sim_time shared, memory;
} level_cost;

typedef struct row_cost {
    level_cost at[SW_LEVELS];
    int32_t bytes;        /* in whole lines */
    sim_time requests;    /* of a GPU's first level */
    sim_time atomic;      /* for which the row, and on a CPU the core too, is held */
    double memory_reads;  /* lines, on a miss */
    double memory_writes; /* the same */
} row_cost;

/* On a manycore machine, this is the host's. */
row_cost row_cost_of(const machine *m, const sw_touch *touch);

enum {
    ATOMIC_ROWS = 1 << 12
};

typedef struct atomic_row {
    loose_resource queue;
    uint32_t owner; /* the last core to add to it, from 1 */
} atomic_row;

typedef struct shared_levels {
    lru cache;
    loose_resource port, memory;
    sim_time port_busy, memory_busy, write_busy;
    /* The wait in the memory's queues follows from its load in the last few turns. */
    sim_time wait, measured_at, measured_busy, measured_writes;
    double load, write_load;
    atomic_row atomics[ATOMIC_ROWS];
} shared_levels;

void shared_begin_kernel(shared_levels *shared, sim_time now);
void shared_begin_turn(shared_levels *shared, const machine *m, sim_time now);

/* For a row that a core's own caches lack. Returns when the shared parts are done with it. */
static inline sim_time shared_serve(shared_levels *shared, const row_cost *cost, uint64_t key,
                                    sim_time now, sw_level *level)
{
    *level = SW_SHARED_CACHE + lru_touch(&shared->cache, key, cost->bytes) / LRU_LEVELS;
    const level_cost *at = &cost->at[*level];
    shared->port_busy += at->shared;
    sim_time done = loose_book(&shared->port, now, at->shared);
    if (*level != SW_MEMORY)
        return done;
    shared->memory_busy += at->memory;
    shared->write_busy += cost->memory_writes > 0 ? at->memory : 0;
    return sim_later(sim_later(done, now + shared->wait),
                     loose_book(&shared->memory, now, at->memory));
}

#endif
