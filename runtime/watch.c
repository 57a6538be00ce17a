#include "runtime/watch.h"

#include "runtime/group.h"

static observed_core name_of(const sw_core *core)
{
    return (observed_core){core->group->index,
                           core->is_host ? OBSERVED_HOST : (int32_t)core->sim.number};
}

void note_call(sw_core *core, observed_call *call, sw_verb verb)
{
    const observer *o = core->watch->observer;
    if (!o->on_call)
        return;
    const char *letters = sw_verb_form_of(verb).numbers;
    const char *token = strchr(letters, 't');
    if (token)
        core->watch->reported[call->numbers[token - letters]] = verb != SW_VERB_WAIT;
    call->core = name_of(core);
    call->verb = verb;
    o->on_call(o->context, call);
}

uint64_t array_number(const sw_core *core, const sw_array *array)
{
    /* The last of several, since only an empty array shares its address with the next. */
    const GArray *addresses = core->group->array_addresses;
    guint number = addresses->len - 1;
    while (number > 0 && g_array_index(addresses, uint64_t, number) != array->address)
        number--;
    return number;
}

void note_wait(sw_core *core, uint8_t slot)
{
    if (core->watch->reported[slot])
        NOTE_CALL(core, SW_VERB_WAIT, slot);
}

void note_compute(sw_core *core, sim_time duration)
{
    note_call(core, &(observed_call){.real = (double)duration / TICKS_PER_CYCLE}, SW_VERB_COMPUTE);
    if (!core->watch->observer->on_slice)
        return;
    core_act(core, ACTION_COMPUTED, (sw_token){0})->duration = duration;
    core_push(core);
}

bool computed_action(sim_core *sim, const sim_op *op)
{
    note_slice((sw_core *)sim, SLICE_COMPUTE, sim->clock - op->duration, sim->clock);
    return true;
}

uint64_t note_signal(sw_core *core, sim_time stall)
{
    note_call(core, &(observed_call){.real = (double)stall / TICKS_PER_CYCLE}, SW_VERB_SIGNAL);
    return ++core->watch->signals;
}

void note_await(sw_core *core, uint32_t from, uint64_t count, sim_time latency)
{
    note_call(core,
              &(observed_call){.real = (double)latency / TICKS_PER_CYCLE, .numbers = {from, count}},
              SW_VERB_AWAIT);
}

slice slice_of(const sw_core *core, slice_kind kind, sim_time start, sim_time end)
{
    double tick = 1 / ticks_per_second(core->group->machine);
    return (slice){name_of(core), kind, (double)start * tick, (double)end * tick, NULL};
}

void note_slice(sw_core *core, slice_kind kind, sim_time start, sim_time end)
{
    const observer *o = core->watch->observer;
    start = sim_later(start, core->watch->last_end[kind]);
    if (!o->on_slice || end <= start)
        return;
    core->watch->last_end[kind] = end;
    slice done = slice_of(core, kind, start, end);
    o->on_slice(o->context, &done);
}
