#include "runtime/codelets/log.h"

#include "runtime/watch.h"

typedef struct logged {
    uint32_t first_predecessor;
    uint32_t core;
    uint64_t signal;
    sim_time start, end;
} logged;

struct codelet_log {
    logged *codelets;
    sw_codelet *predecessors;
    uint64_t earlier_host_signals;
};

codelet_log *log_new(const dataflow *run)
{
    const sw_graph *graph = run->graph;
    codelet_log *log = g_new(codelet_log, 1);
    *log = (codelet_log){g_new0(logged, graph->count + 1), g_new(sw_codelet, graph->pair_count),
                         run->group->host->watch->signals};
    uint32_t end = 0;
    for (sw_codelet c = 0; c <= graph->count; c++)
        log->codelets[c].first_predecessor = end += graph->codelets[c].predecessors;
    for (sw_codelet c = graph->count; c-- > 0;)
        for (const sw_codelet *s = successors_of(graph, c); s < successors_of(graph, c + 1); s++)
            log->predecessors[--log->codelets[*s].first_predecessor] = c;
    return log;
}

void log_free(codelet_log *log)
{
    g_free(log->codelets);
    g_free(log->predecessors);
    g_free(log);
}

void log_take(const dataflow *run, uint32_t core, offer taken)
{
    const codelet_log *log = run->log;
    sw_core *worker = run->group->workers[core];
    if (!run->is_static)
        note_await(worker, SW_FROM_HOST, log->earlier_host_signals + taken.signal, 0);
    if (!run->is_static || taken.codelet == SW_NO_CODELET)
        return;
    const logged *own = &log->codelets[taken.codelet];
    for (uint32_t i = own->first_predecessor; i < own[1].first_predecessor; i++) {
        const logged *before = &log->codelets[log->predecessors[i]];
        if (before->core != core)
            note_await(worker, before->core, before->signal,
                       signal_latency(run, before->core, core));
    }
}

static slice slice_of_codelet(const dataflow *run, sw_codelet c)
{
    const logged *own = &run->log->codelets[c];
    return slice_of(run->group->workers[own->core], SLICE_CODELET, own->start, own->end);
}

void log_codelet(const dataflow *run, uint32_t core, sw_codelet done, sim_time start, sim_time end)
{
    logged *own = &run->log->codelets[done];
    *own = (logged){own->first_predecessor, core, 0, start, end};
    const observer *o = run->group->host->watch->observer;
    if (!o->on_slice)
        return;
    sw_text name = codelet_name(run->graph, done);
    slice fired = slice_of_codelet(run, done);
    fired.name = name.text;
    o->on_slice(o->context, &fired);
    for (uint32_t i = own->first_predecessor; i < own[1].first_predecessor; i++) {
        slice before = slice_of_codelet(run, run->log->predecessors[i]);
        o->on_dependence(o->context, &before, &fired);
    }
}

void log_signal(const dataflow *run, uint32_t core, sw_codelet done, sim_time stall)
{
    uint64_t signal = note_signal(run->group->workers[core], stall);
    if (done != SW_NO_CODELET)
        run->log->codelets[done].signal = signal;
    if (!run->is_static)
        note_await(run->group->host, core, signal, 0);
}

void log_host_work(const dataflow *run, sim_time duration)
{
    sw_core *host = run->group->host;
    note_call(host, &(observed_call){.real = (double)duration / TICKS_PER_CYCLE}, SW_VERB_COMPUTE);
    note_slice(host, SLICE_COMPUTE, run->host.free_at - duration, run->host.free_at);
}

void log_host_signal(const dataflow *run)
{
    note_signal(run->group->host, 0);
}
