/* DMA for several workers at once: the broadcast, row and rank modes. */
#include "runtime/group.h"
#include "runtime/real_data.h"
#include "runtime/watch.h"
#include "swsim/tiling.h"

static sw_region own_rows(const sw_core *core, core_set set, sw_region region)
{
    uint64_t members = sw_divide_up(set.end - set.first, set.step);
    uint64_t rank = (core->index - set.first) / set.step;
    region.offset += rank * region.row_pitch;
    region.rows = region.rows / members + (rank < region.rows % members);
    region.row_pitch *= members;
    return region;
}

void sw_shared_transfer(sw_core *core, sw_scope scope, sw_sharing sharing, sw_direction direction,
                        sw_buffer buffer, sw_region region)
{
    core_require_worker(core, __func__);
    if (region.planes != 1 || (sharing == SW_REPLICATED && direction == SW_PUT))
        core_fail(core, STATUS_PROGRAM_FAULT,
                  "called sw_shared_transfer with several planes, or to replicate a put");
    core_group *group = core->group;
    core_set set = scope_members(group, scope, core->index);
    sw_region own = sharing == SW_DEALT ? own_rows(core, set, region) : region;
    if (group->simulation->mode == RUN_ON_ONE_CORE) {
        sw_wait(core, sw_transfer(core, direction, &buffer, &own));
        return;
    }
    bool has_data = check_transfer(core, direction, &buffer, &own) && sw_verifying(core);
    if (region.block == 0 || region.rows == 0)
        return;
    if (has_data && direction == SW_PUT)
        copy_region(SW_PUT, buffer.data, own.array->data + own.offset, &own);
    core->bytes_moved += core->index == set.first ? region.block * region.rows : 0;
    core->operations += core->index == set.first;

    dma_cost cost = dma_request_cost(group->machine, direction,
                                     (strided){region.array->address + region.offset, region.block,
                                               region.rows, region.row_pitch});
    core->lines_moved += core->index == set.first ? cost.lines : 0;
    NOTE_CALL(core, SW_VERB_SHARED, array_number(core, region.array), region.offset, region.block,
              region.rows, region.row_pitch, scope, sharing, direction);
    sw_token token = core_new_token(core, ACTIVITY_DMA);
    sim_op *op = core_act(core, ACTION_SHARED_DMA, token);
    op->mode = scope;
    op->peer = sharing << 1 | direction;
    op->count = cost.lines;
    op->duration = cost.memory;
    core_push(core);
    sw_wait(core, token);
    if (sw_verifying(core))
        core_take_turn(core);
    if (has_data && direction == SW_GET)
        copy_region(SW_GET, buffer.data, own.array->data + own.offset, &own);
}

bool shared_dma_action(sim_core *sim, const sim_op *op)
{
    sw_core *core = (sw_core *)sim;
    if (!arrive_at_meeting(core, op))
        return true;
    core_group *group = core->group;
    core_set set = scope_members(group, op->mode, sim->number);
    dma_channel *channels[SIM_MAX_CORES];
    uint32_t count = 0;
    for (uint32_t i = set.first; i < set.end; i += set.step)
        channels[count++] = &group->workers[i]->channel;
    double share = op->peer >> 1 == SW_DEALT ? 1.0 / count : 1;
    sim_time reply = dma_serve_shared(&group->dma, channels, count, share, op->peer & 1,
                                      (dma_cost){op->duration, op->count}, sim->clock);
    for (uint32_t i = set.first; core->watch && i < set.end; i += set.step)
        note_slice(group->workers[i], SLICE_GET + (op->peer & 1), sim->clock, reply);
    end_meeting(core, op->mode, reply);
    return true;
}
