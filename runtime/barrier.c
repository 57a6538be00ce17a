/* Barriers over a row, a column or all of a group's workers. */
#include "runtime/group.h"

bool in_same_scope(const machine *m, sw_scope scope, uint32_t a, uint32_t b)
{
    return scope == SW_ROW      ? a / m->columns == b / m->columns
           : scope == SW_COLUMN ? a % m->columns == b % m->columns
                                : true;
}

void sw_barrier(sw_core *core, sw_scope scope)
{
    core_require_worker(core, __func__);
    if (core->group->simulation->mode == RUN_ON_ONE_CORE)
        return;
    sw_token token = core_new_token(core, ACTIVITY_BARRIER);
    core_act(core, ACTION_BARRIER, token)->mode = scope;
    core_push(core);
    sw_wait(core, token);
    if (sw_verifying(core))
        core_catch_up(core);
}

/* The workers first, first + step, ... below end. */
typedef struct members {
    uint32_t first, step, end;
    uint32_t *arrived;
} members;

static members members_of(core_group *group, sw_scope scope, uint32_t core)
{
    uint32_t columns = (uint32_t)group->machine->columns;
    uint32_t row = core / columns;
    uint32_t column = core % columns;
    barrier_state *state = &group->barriers;
    if (scope == SW_ROW)
        return (members){row * columns, 1, MIN((row + 1) * columns, group->worker_count),
                         &state->arrived_row[row]};
    if (scope == SW_COLUMN)
        return (members){column, columns, group->worker_count, &state->arrived_column[column]};
    return (members){0, 1, group->worker_count, &state->arrived_all};
}

bool barrier_action(sim_core *sim, const sim_op *op)
{
    sw_core *core = (sw_core *)sim;
    core_group *group = core->group;
    core_depend(core, op, 0, op->mode);
    group->barriers.slot[sim->number] = op->slot;
    members set = members_of(group, op->mode, sim->number);
    if (set.first + ++*set.arrived * set.step < set.end)
        return true;
    *set.arrived = 0;
    double cycles = group->machine->barrier_time * (op->mode == SW_ALL ? 2 : 1);
    sim_time release = sim->clock + cycles_to_ticks(cycles);
    for (uint32_t i = set.first; i < set.end; i += set.step)
        sim_resolve(&group->kernel, &group->workers[i]->sim, group->barriers.slot[i], release);
    return true;
}
