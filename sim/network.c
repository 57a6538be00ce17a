#include "sim/ports.h"

#include "base/files.h"

#include <gmodule.h>

static sim_bridge *bridge;

bool sim_network_load(error *err)
{
    if (bridge)
        return true;
    g_autofree char *path = shipped_folder("simgrid.so");
    GModule *module = g_module_open(path, G_MODULE_BIND_LOCAL);
    return (module && g_module_symbol(module, "sim_bridge_run", (void **)&bridge)) ||
           fail(err, STATUS_SYSTEM, "cannot load SimGrid: %s\ninstall swsim again",
                g_module_error());
}

sim_network *sim_network_new(sim_links links, sim_kernel *const *kernels, uint32_t groups,
                             sim_delivery *deliver)
{
    sim_network *network = g_new(sim_network, 1);
    *network = (sim_network){links, deliver, groups, g_new0(port, groups)};
    for (uint32_t i = 0; i < groups; i++)
        network->ports[i] = (port){.network = network, .kernel = kernels[i]};
    return network;
}

void sim_network_free(sim_network *network)
{
    g_free(network->ports);
    g_free(network);
}

void sim_network_post(sim_network *network, uint32_t from, uint32_t to, uint64_t bytes,
                      sim_time departure, void *message)
{
    /* Creating an actor lets others run, which must not happen in the middle of an action. */
    parcel *item = g_new(parcel, 1);
    *item = (parcel){&network->ports[from], &network->ports[to], bytes, departure, message};
    g_queue_push_tail(&item->from->outbox, item);
    sim_interrupt(item->from->kernel);
}

void sim_network_expect(sim_network *network, uint32_t group)
{
    network->ports[group].expected++;
    sim_interrupt(network->ports[group].kernel);
}

void sim_network_fulfil(sim_network *network, uint32_t group)
{
    network->ports[group].expected--;
}

void sim_network_run(sim_network *network)
{
    bridge(network);
}
