/* Writes one DMA request for the kernel. */
#ifndef RUNTIME_TRANSFER_H
#define RUNTIME_TRANSFER_H

#include "runtime/group.h"

/* A core's link serves it in order, so a token's last request gives its time. */
static inline void write_request(sw_core *core, sw_token token, sw_direction direction,
                                 strided request)
{
    dma_cost cost = dma_cost_of(&core->group->dma, direction, request);
    sim_op *op = core_act(core, ACTION_DMA, token);
    op->mode = direction;
    op->count = cost.lines;
    core->lines_moved += cost.lines;
    op->peer = (uint32_t)(request.address >> core->group->dma.line_shift);
    op->duration = cost.memory;
    core_push(core);
}

#endif
