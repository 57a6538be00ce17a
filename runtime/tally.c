#include "runtime/tally.h"

#include "runtime/group.h"

const char *const activity_names[ACTIVITIES] = {"compute", "dma",    "memory", "barrier", "mesh",
                                                "network", "launch", "host",   "idle"};

const char *const activity_phrases[ACTIVITIES] = {
    "computing",          "waiting for DMA",         "waiting for load/store",
    "at barriers",        "waiting for other cores", "waiting for messages",
    "waiting for launch", "waiting for the MPE",     "idle"};

void tally_take(const core_group *group, tally *out)
{
    *out = group->skipped;
    const sim_core *host = &group->host->sim;
    double *activities = &out->item[TALLY_ACTIVITY];
    double workers = group->worker_count;
    out->item[TALLY_TIME] += (double)host->clock;
    out->item[TALLY_MEMORY_BUSY] += (double)group->memory.busy;
    out->item[TALLY_SCHEDULER_BUSY] += (double)group->scheduler_busy;
    out->item[TALLY_CACHE_BUSY] += (double)group->cache_busy;
    out->item[TALLY_BYTES] += (double)group->host->bytes_moved;
    out->item[TALLY_LINES] += (double)group->host->lines_moved;
    activities[ACTIVITY_HOST] +=
        workers * (double)(host->spent[ACTIVITY_COMPUTE] + host->spent[ACTIVITY_MEMORY]);
    activities[ACTIVITY_NETWORK] += workers * (double)host->spent[ACTIVITY_NETWORK];
    activities[ACTIVITY_LAUNCH] += workers * (double)group->launch.total_time;
    for (uint32_t i = 0; i < group->worker_count; i++) {
        const sw_core *core = group->workers[i];
        for (int account = 0; account < SIM_ACCOUNTS; account++)
            activities[account] += (double)core->sim.spent[account];
        out->item[TALLY_COMPUTE + i] += (double)core->sim.spent[ACTIVITY_COMPUTE];
        out->item[TALLY_BYTES] += (double)core->bytes_moved;
        out->item[TALLY_LINES] += (double)core->lines_moved;
    }
}

run_totals tally_groups(core_group *const *groups, uint32_t count, bool in_turn)
{
    run_totals totals = {0};
    double tick = 1 / ticks_per_second(groups[0]->machine);
    for (uint32_t g = 0; g < count; g++) {
        const core_group *group = groups[g];
        tally t;
        tally_take(group, &t);
        double time = t.item[TALLY_TIME] * tick;
        totals.time = in_turn ? totals.time + time : fmax(totals.time, time);
        totals.memory_busy = fmax(totals.memory_busy, t.item[TALLY_MEMORY_BUSY] * tick);
        totals.scheduler_busy = fmax(totals.scheduler_busy, t.item[TALLY_SCHEDULER_BUSY] * tick);
        totals.cache_busy = fmax(totals.cache_busy, t.item[TALLY_CACHE_BUSY] * tick);
        totals.memory_bytes += round(t.item[TALLY_BYTES]);
        totals.line_bytes += round(t.item[TALLY_LINES]) * (double)group->machine->line;
        totals.time_in_detail = fmax(totals.time_in_detail, (double)group->host->sim.clock * tick);
        totals.main_memory_peak = MAX(totals.main_memory_peak, group->next_address);
        totals.operations += group->host->operations;
        for (int a = 0; a < ACTIVITY_IDLE; a++)
            totals.breakdown[a] +=
                t.item[TALLY_ACTIVITY + a] * tick / (count * group->worker_count);
        for (uint32_t i = 0; i < group->worker_count; i++) {
            totals.busiest_compute = fmax(totals.busiest_compute, t.item[TALLY_COMPUTE + i] * tick);
            totals.ldm_peak = MAX(totals.ldm_peak, group->workers[i]->ldm.peak);
            totals.operations += group->workers[i]->operations;
        }
    }
    double idle = totals.time;
    for (int a = 0; a < ACTIVITY_IDLE; a++)
        idle -= totals.breakdown[a];
    totals.breakdown[ACTIVITY_IDLE] = fmax(idle, 0);
    return totals;
}
