/* Simulated time, and the one kind of resource that the fast path needs. */
#ifndef SIM_TIME_H
#define SIM_TIME_H

#include <stdint.h>

typedef uint64_t sim_time; /* in ticks, whose length is the caller's choice */

/* Low enough that a few times add up without wrapping around. */
#define SIM_NEVER ((sim_time)1 << 62)
#define SIM_TIME_LIMIT (SIM_NEVER - 1)

static inline sim_time sim_later(sim_time a, sim_time b)
{
    return a > b ? a : b;
}

static inline sim_time sim_earlier(sim_time a, sim_time b)
{
    return a < b ? a : b;
}

/* Rounds to a tick, saturating at the limit. */
static inline sim_time sim_ticks(double ticks)
{
    return ticks < 0x1p62 ? (sim_time)(int64_t)(ticks + 0.5) : SIM_TIME_LIMIT;
}

/* Serves requests one at a time, in the order booked. */
typedef struct sim_resource {
    sim_time free_at;
} sim_resource;

/* Returns when a request that arrives at `now` is done. */
static inline sim_time sim_book(sim_resource *resource, sim_time now, sim_time duration)
{
    resource->free_at = sim_later(resource->free_at, now) + duration;
    return resource->free_at;
}

#endif
