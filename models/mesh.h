/* The network between a group's workers. Each cluster of workers has one engine, first come, first
 * served, and a transfer occupies those of its sender and of its receivers. */
#ifndef MODELS_MESH_H
#define MODELS_MESH_H

#include "models/machine.h"
#include "sim/agenda.h"

typedef struct mesh_engines {
    sim_resource cluster[SIM_MAX_CORES];
} mesh_engines;

/* Books a transfer that can start at `now`, and returns when its last byte has left. */
sim_time mesh_serve(mesh_engines *engines, const machine *m, uint32_t from,
                    const uint8_t *receivers, uint32_t count, uint64_t bytes, sim_time now);

sim_time mesh_transfer_ticks(const machine *m, uint64_t bytes);

/* From the last byte's leaving to its arrival. */
sim_time mesh_latency(const machine *m, uint32_t from, uint32_t to);

#endif
