#include "models/dma.h"

void dma_engine_init(dma_engine *engine, const machine *m, memory_controller *memory)
{
    double line = (double)m->line;
    *engine = (dma_engine){
        .memory = memory,
        .latency = {seconds_to_ticks(m, m->get_latency), seconds_to_ticks(m, m->put_latency)},
        .turnaround = {[SW_PUT] = seconds_to_ticks(m, m->turnaround_time)},
        .line_turnaround = {[SW_PUT] = seconds_to_ticks(m, m->turnaround_line_time)},
        .issue = cycles_to_ticks(m->dma_issue_time),
        .command = seconds_to_ticks(m, m->dma_command_time),
        .core_line = seconds_to_ticks(m, line / m->core_bandwidth),
        .bus_line = seconds_to_ticks(m, line / m->bus_bandwidth),
        .port_line = seconds_to_ticks(m, line / m->port_bandwidth),
        .queue_depth = (uint32_t)m->dma_queue,
        .line_mask = m->line - 1,
        .machine = m,
    };
}

dma_channel dma_channel_of(dma_engine *engine, uint32_t core)
{
    return (dma_channel){.bus = &engine->buses[core / engine->machine->bus_cores],
                         .port = &engine->ports[core / engine->machine->port_cores]};
}

dma_cost dma_request_cost(const machine *m, sw_direction direction, strided request)
{
    if (request.pitch == request.block)
        request = (strided){request.address, request.block * request.rows, 1,
                            request.pitch * request.rows};
    line_count count = count_lines(request, m->line, m->write_burst);
    double line_time = memory_line_time(m, direction);
    double seconds = direction == SW_GET ? m->request_read_time + (double)count.lines * line_time
                                         : (double)(count.lines - count.partial) * line_time +
                                               (double)count.partial_bursts *
                                                   fmax(m->partial_write_time, line_time) +
                                               (double)count.shared * m->same_line_time;
    return (dma_cost){seconds_to_ticks(m, seconds), (uint32_t)count.lines};
}
