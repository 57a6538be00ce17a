/* Time between core groups. SimGrid owns the global clock, the links and their contention, and
 * each group's kernel is driven by an actor. SimGrid starts only once in a process. */
#ifndef SIM_NETWORK_H
#define SIM_NETWORK_H

#include "base/error.h"
#include "sim/kernel.h"

typedef struct sim_network sim_network;

/* Every group has a link of its own in each direction. */
typedef struct sim_links {
    double bytes_per_second;
    sim_time latency; /* at least one tick */
    double ticks_per_second;
} sim_links;

/* Told, as soon as it is known, when a message arrives. */
typedef void sim_delivery(void *message, sim_time arrival);

/* Comes before a network is run. SimGrid and its libraries take longer to load than most points
 * take to simulate, so the bridge to them is a module. */
bool sim_network_load(error *err);

sim_network *sim_network_new(sim_links links, sim_kernel *const *kernels, uint32_t groups,
                             sim_delivery *deliver);
void sim_network_free(sim_network *network);

/* Runs every kernel until nothing is left that can happen. */
void sim_network_run(sim_network *network);

/* For an action of group `from`. */
void sim_network_post(sim_network *network, uint32_t from, uint32_t to, uint64_t bytes,
                      sim_time departure, void *message);

/* Brackets the time in which a slot of `group` depends on a message. Meanwhile its kernel stays
 * within one latency of the global clock; otherwise it runs ahead freely. */
void sim_network_expect(sim_network *network, uint32_t group);
void sim_network_fulfil(sim_network *network, uint32_t group);

#endif
