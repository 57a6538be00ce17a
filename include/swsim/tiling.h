/* Tiles, the dealing of tiles to cores, and buffer rotation. Inline, as they run for every tile. */
#ifndef SWSIM_TILING_H
#define SWSIM_TILING_H

#include "swsim/core.h"

/* Problems of lower rank have leading axes of extent 1. The last axis is contiguous. */
enum {
    SW_AXES = 3
};

/* The points p with low <= p < high. */
typedef struct sw_box {
    int64_t low[SW_AXES];
    int64_t high[SW_AXES];
} sw_box;

static inline int64_t sw_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t sw_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t sw_divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t sw_round_up(uint64_t value, uint64_t multiple)
{
    return sw_divide_up(value, multiple) * multiple;
}

/* Where part `index` of `parts` nearly equal parts of `total` starts. */
static inline uint64_t sw_part_start(uint64_t total, uint64_t parts, uint64_t index)
{
    return total / parts * index + total % parts * index / parts;
}

static inline uint64_t sw_box_extent(const sw_box *box, int axis)
{
    return (uint64_t)sw_max(box->high[axis] - box->low[axis], 0);
}

static inline uint64_t sw_box_points(const sw_box *box)
{
    return sw_box_extent(box, 0) * sw_box_extent(box, 1) * sw_box_extent(box, 2);
}

/* A domain cut into tiles, which are smaller at its far edges where they do not divide it. */
typedef struct sw_tiling {
    sw_box domain;
    int64_t tile[SW_AXES];
    int order[SW_AXES]; /* the axes as they are walked, slowest first */
    /* A batch is the tiles that share their first `batch_axes` axes of `order`. Batches are dealt
     * round-robin, and those of an incomplete last round are split evenly over all cores. */
    int batch_axes;
} sw_tiling;

typedef struct sw_walk {
    const sw_tiling *tiling;
    sw_box tile;
    uint64_t run_left;       /* tiles that follow this one along the fastest axis */
    uint64_t next, end;      /* the tile numbers left in this round, after that run */
    uint64_t count[SW_AXES]; /* of tiles along each axis of `order` */
    uint64_t batch, round, full_rounds;
    uint32_t core, cores;
} sw_walk;

sw_walk sw_walk_tiles(const sw_core *core, const sw_tiling *tiling);

/* Moves to the first tile of the next run along the fastest axis, if there is one. */
bool sw_start_run(sw_walk *walk);

/* Moves `walk->tile` to this core's next tile, if there is one. */
static inline bool sw_next_tile(sw_walk *walk)
{
    if (walk->run_left == 0)
        return sw_start_run(walk);
    const sw_tiling *tiling = walk->tiling;
    int axis = tiling->order[SW_AXES - 1];
    int64_t start = walk->tile.high[axis];
    walk->tile.low[axis] = start;
    walk->tile.high[axis] = sw_min(start + tiling->tile[axis], tiling->domain.high[axis]);
    walk->run_left--;
    return true;
}

enum {
    SW_MAX_BUFFERS = 4
};

/* The stages of one piece of work. `slot` says which of the rotating buffers it uses. */
typedef struct sw_stages {
    /* Starts fetching the next piece, or returns false, now and whenever asked again. */
    bool (*load)(void *context, uint32_t slot, sw_token *loaded);
    void (*compute)(void *context, uint32_t slot);
    sw_token (*store)(void *context, uint32_t slot);
} sw_stages;

/* Runs every piece through the stages. With one buffer each transfer blocks. With more, up to
 * SW_MAX_BUFFERS, loads run ahead of the compute and stores behind it. */
static inline __attribute__((always_inline)) void sw_pipeline(sw_core *core, uint32_t buffers,
                                                              sw_stages stages, void *context)
{
    sw_token loaded[SW_MAX_BUFFERS] = {{0}};
    sw_token stored[SW_MAX_BUFFERS] = {{0}};
    uint32_t in_flight = 0;
    uint32_t load_slot = 0;
    for (uint32_t slot = 0;; slot = slot + 1 == buffers ? 0 : slot + 1) {
        while (in_flight < buffers && stages.load(context, load_slot, &loaded[load_slot])) {
            load_slot = load_slot + 1 == buffers ? 0 : load_slot + 1;
            in_flight++;
        }
        if (in_flight == 0)
            break;
        in_flight--;
        sw_wait(core, loaded[slot]);
        if (buffers > 1)
            sw_wait(core, stored[slot]);
        stages.compute(context, slot);
        stored[slot] = stages.store(context, slot);
        if (buffers == 1)
            sw_wait(core, stored[slot]);
    }
    for (uint32_t slot = 0; slot < buffers; slot++)
        sw_wait(core, stored[slot]);
}

#endif
