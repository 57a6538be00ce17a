/* A job's analytic model, and its choice of a tile and buffers. */
#include "tensor/kernel/job.h"

#include "tensor/tensor.h"

#include <inttypes.h>

enum {
    LONG_ROW = 3072, /* a multiple of every unrolled loop that is tried */
    MOST_REHEARSED_OPERATIONS = 1 << 17,
    GLDS_PER_OPERATION = 16
};

static uint64_t table_bytes(const job *j)
{
    return j->program->routine->image->len;
}

uint64_t job_ldm_bytes(const job *j)
{
    uint64_t total = j->settings.by_gld ? 0 : sw_ldm_footprint(j->machine, table_bytes(j));
    for (uint32_t tensor = 0; tensor < j->layout.shape.tensors; tensor++) {
        uint64_t pitch[SW_MAX_RANK];
        total += j->settings.buffers *
                 sw_ldm_footprint(j->machine, job_pitches(j, tensor, j->layout.tile, pitch));
    }
    return total;
}

double job_tensor_bytes(const job *j)
{
    double total = 0;
    for (uint32_t tensor = 0; tensor < j->broadcast->tensors; tensor++)
        total += (double)(broadcast_elements(j->broadcast, j->broadcast->axes[tensor]) *
                          sw_element_bytes(j->program->storage[tensor]));
    return total;
}

static uint64_t group_tiles(const job *j)
{
    return sw_divide_up(j->layout.tile_count, j->machine->groups);
}

/* A buffer keeps a broadcast tensor's tile if that comes round whenever the buffer does. */
static double fetches(const job *j, uint32_t tensor)
{
    const layout *l = &j->layout;
    uint64_t period = 1;
    for (uint32_t axis = 0; axis < l->shape.rank; axis++)
        period *= period > 1 || has_axis(l, tensor, axis) ? l->tiles[axis] : 1;
    uint64_t round = j->machine->cores * j->settings.buffers;
    return (double)(round % period == 0 ? MIN(round, group_tiles(j)) : group_tiles(j));
}

static void add_traffic(const sw_plan *plan, const job *j, uint32_t tensor, sw_demand *d)
{
    const layout *l = &j->layout;
    uint64_t pitch[SW_MAX_RANK];
    job_pitches(j, tensor, l->shape.size, pitch);
    blocks b;
    job_blocks(j, tensor, pitch, l->tile, &b);
    double requests = fetches(j, tensor);
    for (uint32_t level = 0; level + 1 < b.levels; level++)
        requests *= (double)b.count[level];
    for (uint32_t axis = 0; axis < l->shape.rank; axis++)
        if (has_axis(l, tensor, axis))
            requests *= (double)l->shape.size[axis] / (double)(l->tiles[axis] * l->tile[axis]);
    /* The second tile shows the usual alignment, and the second row that of a row's first tile. */
    uint64_t offset =
        b.bytes | (l->shape.rank > 1 && l->tiles[last_axis(l)] > 1 ? pitch[last_axis(l) - 1] : 0);
    sw_direction direction = tensor < j->problem->tensor_count ? SW_GET : SW_PUT;
    sw_row_cost cost =
        sw_estimate_rows(plan, direction, offset & -offset, b.bytes, b.pitch[b.levels - 1]);
    sw_add_requests(&d->traffic[direction], &cost, requests, (double)b.count[b.levels - 1]);
}

static double model_cycles(const sw_plan *plan, const job *j)
{
    const layout *l = &j->layout;
    uint64_t length = l->shape.size[last_axis(l)];
    uint64_t piece = l->tile[last_axis(l)];
    uint64_t whole_pieces = length / piece;
    double tiles = (double)group_tiles(j);
    double elements =
        (double)broadcast_elements(&l->shape, UINT8_MAX) * tiles / (double)l->tile_count;
    double rows = elements / (double)length;
    tile_box first;
    layout_tile(l, 0, &first);
    sw_demand d = {
        .compute = rows * ((double)whole_pieces * row_cycles(&j->cost, piece) +
                           (length % piece ? row_cycles(&j->cost, length % piece) : 0)),
        .pieces = tiles,
        .busiest =
            fmin(ceil(tiles / j->machine->cores) * (double)(first.rows * piece) / elements, 1),
        .runs = 1,
        .buffers = (uint32_t)j->settings.buffers};
    for (uint32_t tensor = 0; tensor < l->shape.tensors; tensor++)
        add_traffic(plan, j, tensor, &d);
    double preload = 0;
    if (table_bytes(j) > j->machine->cache_bytes && j->settings.by_gld) {
        sw_traffic one = {0};
        double stall = sw_estimate_access(plan, SW_WORKER, SW_GET, sw_span(NULL, 0, 8), 8, &one);
        double lookups = elements * (double)j->cost.lookups + rows * (double)j->cost.setup_lookups;
        /* The cores queue for the memory, if it cannot keep up with them. */
        d.compute += lookups * fmax(stall, one.memory * fmin(tiles, j->machine->cores));
    } else if (table_bytes(j) > 0) {
        sw_demand alone = {.pieces = 1, .busiest = 1, .runs = 1, .buffers = 1};
        sw_row_cost cost = sw_estimate_rows(plan, SW_GET, 0, table_bytes(j), table_bytes(j));
        sw_add_requests(&alone.traffic[SW_GET], &cost, 1, 1);
        preload = sw_estimate_kernel(plan, &alone);
    }
    return sw_estimate_launch(plan) + preload + sw_estimate_kernel(plan, &d);
}

static void cut_tiles(job *j, const sw_extents *tile)
{
    uint64_t multiple = 1;
    for (uint32_t tensor = 0; tensor < j->broadcast->tensors; tensor++)
        multiple =
            MAX(multiple, j->machine->dma_granule / sw_element_bytes(j->program->storage[tensor]));
    j->layout = layout_cut(j->broadcast, tile, multiple);
    j->settings.tile = tile->rank > 1 ? *tile : (sw_extents){1, {1}};
    for (uint32_t axis = 0; axis < j->layout.shape.rank && tile->rank == 1; axis++)
        j->settings.tile.size[0] *= j->layout.tile[axis];
}

/* Proposes the trial, or else keeps it if it is the best. Returns whether it fits. */
static bool consider(sw_plan *plan, job *trial, job *best)
{
    bool fits = job_ldm_bytes(trial) <= trial->machine->ldm_bytes;
    trial->estimate = fits ? model_cycles(plan, trial) : INFINITY;
    if (best && (best->layout.tile_count == 0 || trial->estimate < best->estimate))
        *best = *trial;
    if (!best && fits)
        sw_propose(plan, trial->estimate, "tile=%s; buffers=%" PRIu64,
                   sw_format_extents(&trial->settings.tile).text, trial->settings.buffers);
    return fits;
}

/* Considers the tiles and buffers that are left open. */
static void survey(sw_plan *plan, job trial, job_settings wanted, job *best)
{
    uint64_t elements = broadcast_elements(trial.broadcast, UINT8_MAX);
    uint64_t most_buffers = wanted.buffers ? wanted.buffers : 2;
    for (uint64_t buffers = MAX(wanted.buffers, 1); buffers <= most_buffers; buffers++) {
        trial.settings.buffers = buffers;
        uint64_t previous = 0;
        /* Steps of about an eighth, to round sizes. */
        for (uint64_t size = 1; size < 2 * elements;
             size += (uint64_t)1 << sw_max(60 - __builtin_clzll(size), 0)) {
            cut_tiles(&trial, wanted.tile.rank ? &wanted.tile : &(sw_extents){1, {size}});
            if (trial.settings.tile.size[0] == previous)
                continue;
            if (previous > 0 && group_tiles(&trial) < trial.machine->cores)
                break;
            previous = trial.settings.tile.size[0];
            if (!consider(plan, &trial, best) || wanted.tile.rank)
                break;
        }
    }
}

static job scheduled(sw_plan *plan, job j, sw_core_kind core)
{
    j.machine = sw_plan_machine(plan);
    job whole = j;
    sw_extents all = {1, {broadcast_elements(j.broadcast, UINT8_MAX)}};
    cut_tiles(&whole, j.settings.tile.rank ? &j.settings.tile : &all);
    const layout *l = &whole.layout;
    uint64_t length = l->tile[last_axis(l)];
    loop_style style = {core, j.settings.simd, j.settings.unroll, MIN(length, LONG_ROW),
                        .rows_are_packed = l->shape.rank > 1};
    for (uint32_t tensor = 0; tensor < j.problem->tensor_count; tensor++)
        style.fixed_inputs |= (uint64_t)!has_axis(l, tensor, last_axis(l)) << tensor;
    j.cost = schedule_routine(plan, j.program->routine, style);
    j.settings.unroll = j.cost.unroll;
    j.layout = core == SW_HOST ? *l : j.layout;
    return j;
}

job job_plan(sw_plan *plan, const problem *p, const broadcast *b, const program *built,
             job_settings wanted)
{
    job best = scheduled(
        plan, (job){.problem = p, .broadcast = b, .program = built, .settings = wanted}, SW_WORKER);
    survey(plan, best, wanted, &best);
    return best;
}

job job_plan_serial(sw_plan *plan, const problem *p, const broadcast *b, const program *built)
{
    return scheduled(
        plan, (job){.problem = p, .broadcast = b, .program = built, .settings.unroll = 1}, SW_HOST);
}

void job_propose(sw_plan *plan, const job *planned, job_settings wanted)
{
    survey(plan, *planned, wanted, NULL);
}

double job_rehearse(sw_plan *plan, const job *j)
{
    tile_box first;
    layout_tile(&j->layout, 0, &first);
    uint64_t glds =
        j->settings.by_gld ? first.rows * first.extent[last_axis(&j->layout)] * j->cost.lookups : 0;
    uint64_t cores = j->machine->cores;
    uint64_t rounds =
        MOST_REHEARSED_OPERATIONS / cores / (j->layout.shape.tensors + glds / GLDS_PER_OPERATION);
    tensor_state state = {.job = *j};
    state.job.most_tiles = MIN(group_tiles(j), MAX(rounds, 2) * cores);
    double launch = sw_estimate_launch(plan);
    return launch + (sw_rehearse(plan, &state) - launch) * (double)group_tiles(j) /
                        (double)state.job.most_tiles;
}
