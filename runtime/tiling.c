#include "swsim/tiling.h"

sw_walk sw_walk_tiles(const sw_core *core, const sw_tiling *tiling)
{
    sw_walk walk = {.tiling = tiling,
                    .batch = 1,
                    .core = sw_core_index(core),
                    .cores = sw_core_machine(core)->cores};
    uint64_t batches = 1;
    for (int level = 0; level < SW_AXES; level++) {
        int axis = tiling->order[level];
        walk.count[level] =
            sw_divide_up(sw_box_extent(&tiling->domain, axis), (uint64_t)tiling->tile[axis]);
        *(level < tiling->batch_axes ? &batches : &walk.batch) *= walk.count[level];
    }
    walk.full_rounds = batches / walk.cores;
    return walk;
}

static bool start_round(sw_walk *walk)
{
    if (walk->round > walk->full_rounds)
        return false;
    uint64_t dealt = walk->round * walk->cores * walk->batch;
    if (walk->round++ < walk->full_rounds) {
        walk->next = dealt + walk->core * walk->batch;
        walk->end = walk->next + walk->batch;
    } else {
        uint64_t left = walk->count[0] * walk->count[1] * walk->count[2] - dealt;
        walk->next = dealt + sw_part_start(left, walk->cores, walk->core);
        walk->end = dealt + sw_part_start(left, walk->cores, walk->core + 1);
    }
    return true;
}

bool sw_start_run(sw_walk *walk)
{
    while (walk->next == walk->end)
        if (!start_round(walk))
            return false;
    const sw_tiling *tiling = walk->tiling;
    uint64_t to_edge = walk->count[SW_AXES - 1] - walk->next % walk->count[SW_AXES - 1];
    uint64_t run = to_edge < walk->end - walk->next ? to_edge : walk->end - walk->next;
    uint64_t number = walk->next;
    for (int level = SW_AXES - 1; level >= 0; level--) {
        int axis = tiling->order[level];
        int64_t start =
            tiling->domain.low[axis] + (int64_t)(number % walk->count[level]) * tiling->tile[axis];
        walk->tile.low[axis] = start;
        walk->tile.high[axis] = sw_min(start + tiling->tile[axis], tiling->domain.high[axis]);
        number /= walk->count[level];
    }
    walk->next += run;
    walk->run_left = run - 1;
    return true;
}
