/* The kernel with plane streaming. A core moves a front along a column of tiles on the outer
 * axis and keeps each step's last planes in a ring, so no plane is fetched or updated twice.
 * Each step lags the one before it by the pattern's reach. */
#include "arithmetic.h"

typedef struct advance {
    int64_t from, to; /* of the front: where the finished planes end */
} advance;

typedef struct column_worker {
    sw_core *core;
    const pass *pass;
    int axis;
    sw_box column;
    int64_t front;
    advance advances[SW_MAX_BUFFERS];
    sw_buffer rings[MOST_TIME_TILE]; /* by the number of steps done */
    sw_buffer out[SW_MAX_BUFFERS];
} column_worker;

/* The planes of `level` that one advance adds. */
static inline sw_box new_planes(const column_worker *w, advance a, int64_t level,
                                const sw_box *limit)
{
    const stencil *s = w->pass->stencil;
    int64_t left = w->pass->steps - level;
    int64_t lead = left * s->above[w->axis];
    sw_box box = grown(s, &w->column, left, limit);
    box.low[w->axis] = sw_max(box.low[w->axis], a.from + lead);
    box.high[w->axis] = sw_min(box.high[w->axis], a.to + lead);
    return box;
}

static window ring_of(const column_worker *w, int64_t level)
{
    const stencil *s = w->pass->stencil;
    return (window){w->rings[level].data, grown(s, &w->column, w->pass->steps - level, &s->whole),
                    ring_planes(s, &s->blocking, level)};
}

static bool fetch_planes(void *context, uint32_t slot, sw_token *loaded)
{
    column_worker *w = context;
    const pass *p = w->pass;
    const stencil *s = p->stencil;
    int axis = w->axis;
    if (w->front == w->column.high[axis])
        return false;
    int64_t stop = w->front < w->column.low[axis] ? w->column.low[axis] : w->column.high[axis];
    w->advances[slot] = (advance){w->front, sw_min(w->front + s->blocking.tile[axis], stop)};
    w->front = w->advances[slot].to;

    window ring = ring_of(w, 0);
    uint64_t plane_bytes = sw_box_extent(&ring.box, X) * s->element_bytes *
                           (axis == 0 ? sw_box_extent(&ring.box, 1) : 1);
    sw_box wanted = new_planes(w, w->advances[slot], 0, &s->whole);
    *loaded = (sw_token){0};
    /* In two pieces where the ring wraps around. */
    for (sw_box piece = wanted; piece.low[axis] < wanted.high[axis];
         piece.low[axis] = piece.high[axis]) {
        int64_t place = (piece.low[axis] - ring.box.low[axis]) % ring.ring;
        piece.high[axis] = sw_min(wanted.high[axis], piece.low[axis] + ring.ring - place);
        sw_buffer into = sw_buffer_from(w->rings[0], (uint64_t)place * plane_bytes);
        *loaded = sw_both(w->core, *loaded,
                          sw_get(w->core, into, region_of(s, &p->layout, &p->source, &piece)));
    }
    return true;
}

static void apply_steps(const column_worker *w, uint32_t slot)
{
    const stencil *s = w->pass->stencil;
    for (int64_t level = 1; level <= w->pass->steps; level++) {
        sw_box planes = new_planes(w, w->advances[slot], level, &s->whole);
        window from = ring_of(w, level - 1);
        window to =
            level < w->pass->steps ? ring_of(w, level) : (window){w->out[slot].data, planes, 0};
        apply_step(s, &from, &to, &planes);
    }
}

static void compute_planes(void *context, uint32_t slot)
{
    column_worker *w = context;
    const stencil *s = w->pass->stencil;
    double cycles = 0;
    for (int64_t level = 1; level <= w->pass->steps; level++) {
        sw_box planes = new_planes(w, w->advances[slot], level, &s->interior);
        cycles += update_cycles(s, &planes);
    }
    sw_compute_cycles(w->core, cycles);
    if (sw_verifying(w->core))
        apply_steps(w, slot);
}

static sw_token store_planes(void *context, uint32_t slot)
{
    column_worker *w = context;
    const pass *p = w->pass;
    sw_box planes = new_planes(w, w->advances[slot], p->steps, &p->stencil->interior);
    return sw_put(w->core, w->out[slot], region_of(p->stencil, &p->layout, &p->target, &planes));
}

void update_columns(sw_core *core, const void *argument)
{
    const pass *p = argument;
    const stencil *s = p->stencil;
    const blocking *b = &s->blocking;
    int axis = s->outer_axis;
    column_worker w = {.core = core, .pass = p, .axis = axis};
    buffer_sizes sizes = buffer_sizes_of(s, b);
    w.rings[0] = sw_ldm_alloc(core, "in", (uint64_t)sizes.in);
    for (uint32_t i = 0; i < sizes.level_count; i++)
        w.rings[i + 1] = sw_ldm_alloc(core, "between", (uint64_t)sizes.level[i]);
    for (uint32_t slot = 0; slot < b->buffers; slot++)
        w.out[slot] = sw_ldm_alloc(core, "out", (uint64_t)sizes.out);

    sw_tiling tiling = {.domain = p->share,
                        .tile = {b->tile[0], b->tile[1], b->tile[X]},
                        .order = {1 - axis, X, axis},
                        .batch_axes = 2};
    for (sw_walk walk = sw_walk_tiles(core, &tiling); sw_start_run(&walk);) {
        w.column = walk.tile;
        w.column.high[axis] = sw_min(walk.tile.high[axis] + (int64_t)walk.run_left * b->tile[axis],
                                     p->share.high[axis]);
        /* The front starts early enough to fill the rings. */
        w.front = w.column.low[axis] - p->steps * (s->below[axis] + s->above[axis]);
        sw_pipeline(core, b->buffers, (sw_stages){fetch_planes, compute_planes, store_planes}, &w);
    }
}
