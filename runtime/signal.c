/* Numbered signals between the cores of a group. */
#include "runtime/group.h"
#include "runtime/watch.h"

#include <inttypes.h>

void sw_signal(sw_core *core, double cycles)
{
    if (!(cycles >= 0))
        core_fail(core, STATUS_PROGRAM_FAULT, "tried to signal for %g cycles", cycles);
    if (sw_messages_are_free(core))
        return;
    if (core->watch)
        note_signal(core, cycles_to_ticks(cycles));
    core_act(core, ACTION_SIGNAL, (sw_token){0})->duration = cycles_to_ticks(cycles);
    core_push(core);
}

void sw_await(sw_core *core, uint32_t from, uint64_t count, double latency)
{
    core_group *group = core->group;
    if ((from >= group->machine->cores && from != SW_FROM_HOST) || count - 1 >= UINT32_MAX ||
        !(latency >= 0))
        core_fail(core, STATUS_PROGRAM_FAULT,
                  "called sw_await for signal %" PRIu64 " of core %u, with a latency of %g\n"
                  "name a core of the group, and count its signals from 1",
                  count, from, latency);
    if (sw_messages_are_free(core))
        return;
    if (core->watch)
        note_await(core, from, count, cycles_to_ticks(latency));
    sw_token token = core_new_token(core, ACTIVITY_MESH);
    sim_op *op = core_act(core, ACTION_AWAIT, token);
    op->peer = from == SW_FROM_HOST ? group->worker_count : from;
    op->count = (uint32_t)count;
    op->duration = cycles_to_ticks(latency);
    core_push(core);
    sw_wait(core, token);
    if (sw_verifying(core))
        core_catch_up(core);
}

bool signal_action(sim_core *sim, const sim_op *op)
{
    sw_core *core = (sw_core *)sim;
    sim_kernel *kernel = &core->group->kernel;
    sim_stall(sim, sim->clock + op->duration, ACTIVITY_MESH);
    g_array_append_val(core->signals, sim->clock);
    for (sw_core **link = &core->first_listener; *link;) {
        sw_core *listener = *link;
        const sim_op *wait = &listener->awaited;
        if (wait->count != core->signals->len) {
            link = &listener->next_listener;
            continue;
        }
        *link = listener->next_listener;
        sim_resolve(kernel, &listener->sim, wait->slot, sim->clock + wait->duration);
    }
    return true;
}

bool await_action(sim_core *sim, const sim_op *op)
{
    sw_core *core = (sw_core *)sim;
    sw_core *sender = (sw_core *)core->group->kernel.cores[op->peer];
    if (op->count <= sender->signals->len) {
        sim_time sent = g_array_index(sender->signals, sim_time, op->count - 1);
        sim->ready[op->slot] = sim_earlier(sent + op->duration, SIM_TIME_LIMIT);
        return true;
    }
    core_depend(core, op, sender->is_host ? SW_FROM_HOST : op->peer, op->count);
    core->awaited = *op;
    core->next_listener = sender->first_listener;
    sender->first_listener = core;
    return true;
}
