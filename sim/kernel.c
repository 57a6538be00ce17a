#include "sim/kernel.h"

void sim_init(sim_kernel *kernel, sim_core *const *cores, uint32_t count,
              sim_action *const *actions)
{
    kernel->actions = actions;
    sim_agenda_init(&kernel->agenda, count);
    for (uint32_t i = 0; i < count; i++) {
        kernel->cores[i] = cores[i];
        cores[i]->number = i;
    }
}

/* Takes the core up to its next action, and returns the time of that. */
static inline sim_time advance(sim_core *core)
{
    for (;; core->next++) {
        while (__builtin_expect(core->next == core->end, 0))
            if (!core->source(core))
                return SIM_NEVER;
        const sim_op *op = core->next;
        __builtin_prefetch(op + 2);
        sim_time ready = core->ready[op->wait_slot];
        if (__builtin_expect(ready == SIM_NEVER, 0)) {
            core->blocked = true;
            return SIM_NEVER;
        }
        sim_stall(core, ready, op->wait_account);
        core->spent[SIM_BUSY_ACCOUNT] += op->busy;
        core->clock += op->busy;
        if (__builtin_expect(core->clock >= SIM_TIME_LIMIT, 0))
            return SIM_TIME_LIMIT;
        if (op->action != SIM_NO_ACTION)
            return core->clock;
    }
}

void sim_start(sim_kernel *kernel, sim_core *core, sim_time time)
{
    core->clock = time;
    sim_agenda_set(&kernel->agenda, core->number, advance(core));
}

void sim_resolve(sim_kernel *kernel, sim_core *core, uint8_t slot, sim_time time)
{
    core->ready[slot] = sim_earlier(time, SIM_TIME_LIMIT);
    if (core->blocked && core->next->wait_slot == slot) {
        core->blocked = false;
        sim_agenda_set(&kernel->agenda, core->number, advance(core));
    }
}

void sim_run(sim_kernel *kernel, sim_time horizon)
{
    kernel->horizon = sim_earlier(horizon, SIM_TIME_LIMIT);
    sim_entry first = sim_agenda_first(&kernel->agenda);
    while (sim_entry_time(first) < kernel->horizon) {
        uint32_t number = sim_entry_core(first);
        sim_core *core = kernel->cores[number];
        sim_time time;
        if (kernel->actions[core->next->action](core, core->next)) {
            core->next++;
            time = advance(core);
        } else {
            time = sim_earlier(core->clock, SIM_TIME_LIMIT);
        }
        first = sim_agenda_set(&kernel->agenda, number, time);
    }
}
