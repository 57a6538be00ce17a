#include "runtime/codelets/scheduler.h"

#include "swsim/memory.h"

#include <math.h>

void scheduler_init(scheduler *s, const sw_graph *graph, sw_policy policy, uint32_t cores,
                    uint32_t depth)
{
    *s = (scheduler){graph,
                     policy,
                     depth,
                     .waiting = sw_large_alloc(graph->count, sizeof *s->waiting),
                     .line = g_new(uint64_t, graph->count),
                     .heap = g_new(uint64_t, graph->count + 2),
                     .kept = SW_NO_CODELET,
                     .holding_count = {cores}};
    for (uint32_t core = 0; core < cores; core++)
        s->holding[0][core / 64] |= (uint64_t)1 << core % 64;
    for (sw_codelet c = 0; c < graph->count; c++)
        if ((s->waiting[c] = graph->codelets[c].predecessors) == 0 && policy != SW_STATIC)
            enqueue(s, c);
}

void scheduler_clear(scheduler *s)
{
    g_free(s->waiting);
    g_free(s->line);
    g_free(s->heap);
}

void assignment_init(assignment *a, const sw_graph *graph, uint32_t cores)
{
    a->core = sw_large_alloc(graph->count, sizeof *a->core);
    a->next = sw_large_alloc(graph->count, sizeof *a->next);
    scheduler s;
    scheduler_init(&s, graph, SW_CRITICAL_PATH, cores, 1);
    sim_agenda ends;
    sim_agenda_init(&ends, cores);
    sw_codelet running[SIM_MAX_CORES];
    for (uint32_t core = 0; core < SIM_MAX_CORES; core++)
        running[core] = a->first[core] = SW_NO_CODELET;
    /* A power of two that fits all the work on the agenda, so whole weights add up exactly. */
    double scale = graph->facts.work > 0x1p-900 ? ldexp(1, 52 - ilogb(graph->facts.work)) : 0;
    sim_time now = 0;
    for (uint32_t done = 0; done < graph->count; done++) {
        uint32_t core = 0;
        for (sw_codelet c; (c = scheduler_dispatch(&s, &core)) != SW_NO_CODELET;) {
            *(running[core] == SW_NO_CODELET ? &a->first[core] : &a->next[running[core]]) = c;
            running[core] = c;
            a->core[c] = (uint8_t)core;
            a->next[c] = SW_NO_CODELET;
            sim_agenda_set(&ends, core, now + sim_ticks(scale * graph->codelets[c].weight));
        }
        core = sim_entry_core(sim_agenda_first(&ends));
        now = sim_entry_time(sim_agenda_first(&ends));
        sim_agenda_set(&ends, core, SIM_OFF_AGENDA);
        scheduler_complete(&s, core, running[core]);
    }
    scheduler_clear(&s);
}

void assignment_clear(assignment *a)
{
    g_free(a->core);
    g_free(a->next);
}
