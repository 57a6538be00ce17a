#include "models/dma.h"

void dma_engine_init(dma_engine *engine, const machine *m, memory_controller *memory)
{
    double line = (double)m->line;
    *engine = (dma_engine){
        .memory = memory,
        .last_line = {UINT32_MAX, UINT32_MAX},
        .latency = {seconds_to_ticks(m, m->get_latency), seconds_to_ticks(m, m->put_latency)},
        .turnaround = seconds_to_ticks(m, m->turnaround_time),
        .line_turnaround = {[SW_PUT] = seconds_to_ticks(m, m->turnaround_line_time)},
        .issue = cycles_to_ticks(m->dma_issue_time),
        .command = seconds_to_ticks(m, m->dma_command_time),
        .core_line = seconds_to_ticks(m, line / m->core_bandwidth),
        .bus_line = seconds_to_ticks(m, line / m->bus_bandwidth),
        .port_line = seconds_to_ticks(m, line / m->port_bandwidth),
        .queue_depth = (uint32_t)m->dma_queue,
        .line_mask = m->line - 1,
        .line_shift = (uint32_t)__builtin_ctzll(m->line),
        .machine = m,
    };
}

dma_channel dma_channel_of(dma_engine *engine, uint32_t core)
{
    return (dma_channel){.bus = &engine->buses[core / engine->machine->bus_cores],
                         .port = &engine->ports[core / engine->machine->port_cores]};
}

static double write_seconds(const machine *m, strided request, uint64_t lines)
{
    line_count units = count_lines(request, m->write_unit, m->write_burst, 1);
    double line_time = memory_line_time(m, SW_PUT);
    double whole_lines = (double)((units.lines - units.partial) * m->write_unit) / (double)m->line;
    return fmax(whole_lines * line_time + (double)units.partial_bursts * m->partial_write_time,
                (double)lines * line_time);
}

dma_cost dma_request_cost(const machine *m, sw_direction direction, strided request)
{
    if (request.pitch == request.block)
        request = (strided){request.address, request.block * request.rows, 1,
                            request.pitch * request.rows};
    line_count count = count_lines(request, m->line, m->line, m->banks);
    /* Within the controller's window, other requests' lines fill the wait for a bank. */
    double exposed = fmax(1 - (double)m->bank_window / (double)request.rows, 0);
    double seconds = (double)count.conflicts * exposed * m->bank_conflict_time +
                     (direction == SW_GET
                          ? m->request_read_time + (double)count.lines * memory_line_time(m, SW_GET)
                          : write_seconds(m, request, count.lines));
    return (dma_cost){seconds_to_ticks(m, seconds), (uint32_t)count.lines};
}

sim_time dma_serve_shared(dma_engine *engine, dma_channel *const *channels, uint32_t count,
                          double share, sw_direction direction, dma_cost cost, sim_time now)
{
    /* The command and the memory are as for any request, on a path that is free. */
    sim_resource unused[2] = {{0}};
    dma_channel free_path = {.bus = &unused[0], .port = &unused[1]};
    sim_time done = dma_serve(engine, &free_path, direction, (dma_cost){cost.memory, 0},
                              ~engine->last_line[direction], now) -
                    engine->latency[direction];
    sim_time accepted = engine->commands.free_at;
    double lines = cost.lines * share;
    for (uint32_t i = 0; i < count; i++) {
        dma_channel *c = channels[i];
        done = sim_later(
            done, sim_book(&c->link, accepted, sim_ticks(lines * (double)engine->core_line)));
        if (share < 1 || i == 0 || c->bus != channels[i - 1]->bus)
            done = sim_later(
                done, sim_book(c->bus, accepted, sim_ticks(lines * (double)engine->bus_line)));
        if (share < 1 || i == 0 || c->port != channels[i - 1]->port)
            done = sim_later(
                done, sim_book(c->port, accepted, sim_ticks(lines * (double)engine->port_line)));
    }
    return engine->last_reply[direction] = done + engine->latency[direction];
}
