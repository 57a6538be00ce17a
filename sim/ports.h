/* What the network shares with its bridge to SimGrid. */
#ifndef SIM_PORTS_H
#define SIM_PORTS_H

#include "sim/network.h"

#include <glib.h>

typedef struct port {
    sim_network *network;
    sim_kernel *kernel;
    uint32_t expected;
    GQueue outbox;
    /* The bridge's own. */
    void *host, *doorbell;
    bool has_driver;
} port;

typedef struct parcel {
    port *from, *to;
    uint64_t bytes;
    sim_time departure;
    void *message;
} parcel;

struct sim_network {
    sim_links links;
    sim_delivery *deliver;
    uint32_t groups;
    port *ports;
};

/* What the bridge's module exports. */
typedef void sim_bridge(sim_network *network);
__attribute__((visibility("default"))) sim_bridge sim_bridge_run;

#endif
