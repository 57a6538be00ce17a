#include "models/hierarchy.h"

#include "models/memory.h"
#include "swsim/tiling.h"

/* A GPU's first level takes one request for this many aligned bytes. */
enum {
    SECTORS_IN_REQUEST = 4
};

/* The memory has queues of this length. What does not fit them waits as the backlog. */
#define QUEUE_PLACES 8
#define NEW_TURN_WEIGHT 0.2

/* A row that is no multiple of a line starts at different places in one. */
static double lines_in_row(uint64_t row_bytes, uint64_t line)
{
    uint64_t alignment = MIN(row_bytes & -row_bytes, line);
    return (double)(row_bytes + line - alignment) / (double)line;
}

/* The MPE waits for one line at a time. */
static void add_host_levels(const machine *m, double lines, row_cost *cost)
{
    cost->at[SW_L2].fill = seconds_to_ticks(m, lines * m->host_l2_latency / m->host.clock);
    cost->at[SW_MEMORY].fill = seconds_to_ticks(m, lines * m->host_miss_latency);
    cost->at[SW_SHARED_CACHE] = cost->at[SW_MEMORY];
    cost->at[SW_MEMORY].memory =
        seconds_to_ticks(m, cost->memory_reads * memory_line_time(m, SW_GET) +
                                cost->memory_writes * memory_line_time(m, SW_PUT));
}

static void add_levels(const machine *m, const sw_touch *touch, double lines, row_cost *cost)
{
    double line = (double)m->line;
    double latency[SW_LEVELS] = {0, m->l2_latency, m->llc_latency,
                                 m->memory_latency * m->worker.clock};
    double bandwidth[SW_LEVELS] = {0, m->l2_bandwidth, m->core_llc_bandwidth,
                                   m->core_memory_bandwidth};
    bool is_gpu = m->architecture == SW_GPU;
    for (sw_level level = is_gpu ? SW_SHARED_CACHE : SW_L2; level < SW_LEVELS; level++) {
        level_cost *at = &cost->at[level];
        double wait = fmax(latency[level] - m->worker.load_latency, 0);
        double each = line / bandwidth[is_gpu ? SW_SHARED_CACHE : level] * m->worker.clock;
        /* A CPU's prefetcher hides the latency of a sequence. Otherwise the misses that it can have
         * at once limit its rate. */
        bool is_hidden = !is_gpu && touch->pattern == SW_SEQUENTIAL;
        double waits = is_gpu || is_hidden ? 0 : 1 / m->misses + (lines - 1) / m->line_misses;
        /* A line that is written goes back the way it came. */
        double trips = is_gpu || touch->use == SW_READ || level == SW_MEMORY ? 1 : 2;
        at->fill = cycles_to_ticks(fmax(trips * lines * each, waits * wait));
        at->access = cycles_to_ticks(touch->use == SW_READ ? lines : 2 * lines);
        at->latency = cycles_to_ticks(is_hidden || (!is_gpu && touch->use == SW_WRITE) ? 0
                                      : touch->pattern == SW_BY_LANE ? lines * wait
                                                                     : wait);
        at->tail = at->latency > 0
                       ? cycles_to_ticks((lines - 1) * fmax(each, wait / fmax(m->line_misses, 1)))
                       : 0;
        at->shared = level == SW_L2 ? 0 : seconds_to_ticks(m, lines * line / m->llc_bandwidth);
    }
    cost->at[SW_MEMORY].memory = seconds_to_ticks(
        m, line * (cost->memory_reads / fmin(m->read_bandwidth, m->memory_peak) +
                   cost->memory_writes / fmin(m->write_bandwidth, m->memory_peak)));
}

row_cost row_cost_of(const machine *m, const sw_touch *touch)
{
    bool is_gpu = m->architecture == SW_GPU;
    /* In a sequence, neighbours share their lines. */
    double lines = touch->pattern == SW_SEQUENTIAL
                       ? fmax((double)touch->row_bytes / (double)m->line, 1)
                       : lines_in_row(touch->row_bytes, m->line);
    double elements = (double)touch->row_bytes / touch->element_bytes;
    bool by_lane = touch->pattern == SW_BY_LANE;
    /* A CPU reads a line before it writes it. A GPU writes whole sectors without that. */
    row_cost cost = {.bytes = (int32_t)lround(lines * (double)m->line),
                     .memory_reads = is_gpu && touch->use == SW_WRITE ? 0 : lines,
                     .memory_writes = touch->use == SW_READ ? 0 : lines};
    if (m->architecture == SW_MANYCORE) {
        add_host_levels(m, lines, &cost);
        return cost;
    }
    /* Uncoalesced writes go to the shared cache one by one. */
    add_levels(m, touch, by_lane && touch->use != SW_READ ? elements : lines, &cost);
    if (is_gpu)
        cost.requests = cycles_to_ticks(
            (by_lane ? elements : lines_in_row(touch->row_bytes, SECTORS_IN_REQUEST * m->line)) /
            (double)m->worker.memory_pipes);
    /* The lines of a row are in different parts of a GPU's cache, which work side by side. */
    double atomics = !is_gpu   ? elements
                     : by_lane ? elements / ceil(lines / SECTORS_IN_REQUEST)
                               : fmin(lines, SECTORS_IN_REQUEST);
    if (touch->use == SW_ATOMIC)
        cost.atomic = cycles_to_ticks(atomics * m->atomic_time);
    return cost;
}

void shared_begin_kernel(shared_levels *shared, sim_time now)
{
    shared->port.free_at = shared->memory.free_at = shared->measured_at = now;
    shared->port_busy = shared->memory_busy = shared->write_busy = 0;
    shared->measured_busy = shared->measured_writes = shared->wait = 0;
    shared->load = shared->write_load = 0;
}

void shared_begin_turn(shared_levels *shared, const machine *m, sim_time now)
{
    if (now < shared->measured_at + TURN_TICKS)
        return;
    double elapsed = (double)(now - shared->measured_at);
    lru_age(&shared->cache, elapsed / ticks_per_second(m) * m->llc_other_traffic);
    if (m->architecture != SW_GPU) {
        shared->measured_at = now;
        return;
    }
    shared->load +=
        NEW_TURN_WEIGHT *
        ((double)(shared->memory_busy - shared->measured_busy) / elapsed - shared->load);
    shared->write_load +=
        NEW_TURN_WEIGHT *
        ((double)(shared->write_busy - shared->measured_writes) / elapsed - shared->write_load);
    shared->measured_at = now;
    shared->measured_busy = shared->memory_busy;
    shared->measured_writes = shared->write_busy;
    double writes = shared->load > 0 ? shared->write_load / shared->load : 0;
    double queued = 0;
    double states = 0;
    for (int length = 0; length <= QUEUE_PLACES; length++) {
        double likelihood = pow(fmin(shared->load, 1), length);
        queued += length * likelihood;
        states += likelihood;
    }
    /* As in a queue with random arrivals. The memory turns around between a read and a write. */
    shared->wait = seconds_to_ticks(
        m, (m->queue_time + 4 * writes * (1 - writes) * m->mixed_queue_time) * queued / states);
}
