#include "models/mesh.h"

#include <stdlib.h>

typedef struct position {
    int row, column;
} position;

static position cluster_of(const machine *m, uint32_t core)
{
    return (position){(int)(core / m->columns / m->mesh_cluster),
                      (int)(core % m->columns / m->mesh_cluster)};
}

static size_t engine_of(const machine *m, uint32_t core)
{
    position at = cluster_of(m, core);
    return (size_t)at.row * m->columns + (size_t)at.column;
}

sim_time mesh_transfer_ticks(const machine *m, uint64_t bytes)
{
    return seconds_to_ticks(m, (double)bytes / m->mesh_bandwidth);
}

sim_time mesh_serve(mesh_engines *engines, const machine *m, uint32_t from,
                    const uint8_t *receivers, uint32_t count, uint64_t bytes, sim_time now)
{
    bool booked[SIM_MAX_CORES] = {false};
    sim_time duration = mesh_transfer_ticks(m, bytes);
    sim_time done = now;
    for (uint32_t i = 0; i <= count; i++) {
        size_t engine = engine_of(m, i < count ? receivers[i] : from);
        if (!booked[engine])
            done = sim_later(done, sim_book(&engines->cluster[engine], now, duration));
        booked[engine] = true;
    }
    return done;
}

sim_time mesh_latency(const machine *m, uint32_t from, uint32_t to)
{
    position a = cluster_of(m, from);
    position b = cluster_of(m, to);
    int hops = abs(a.row - b.row) + abs(a.column - b.column);
    return cycles_to_ticks(m->mesh_latency + hops * m->mesh_hop_time);
}
