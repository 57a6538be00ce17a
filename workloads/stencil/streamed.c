/* The kernel with plane streaming. A core moves a front along a column of tiles on the outer
 * axis and keeps each step's last planes in a ring, so no plane is fetched or updated twice.
 * Each step lags the one before it by the pattern's reach. */
#include "arithmetic.h"

typedef struct advance {
    int64_t from, to; /* of the front: where the finished planes end */
} advance;

/* A column's planes after some steps. They run `lead` ahead of the front. */
typedef struct level {
    int64_t low, high, lead;
} level;

typedef struct column_worker {
    sw_core *core;
    const pass *pass;
    int axis;
    bool verifying;
    sw_box column;
    int64_t front;
    advance advances[SW_MAX_BUFFERS];
    sw_buffer rings[MOST_TIME_TILE]; /* by the number of steps done */
    sw_buffer out[SW_MAX_BUFFERS];
    /* What is the same for every advance along the column. */
    level levels[MOST_TIME_TILE + 1];
    double plane_cycles[MOST_TIME_TILE + 1];
    sw_region input, output; /* their first planes */
    int64_t ring, place;     /* of the input: its size, and where its next plane goes */
} column_worker;

static inline advance added_to(const level *l, advance a)
{
    int64_t from = sw_max(l->low, a.from + l->lead);
    return (advance){from, sw_max(from, sw_min(l->high, a.to + l->lead))};
}

/* Planes of the column, from the region of its first. In 2-D they are rows. */
static inline sw_region planes_from(const column_worker *w, sw_region first, int64_t skipped,
                                    int64_t count)
{
    first.offset += (uint64_t)skipped * (w->axis == 0 ? first.plane_pitch : first.row_pitch);
    *(w->axis == 0 ? &first.planes : &first.rows) = (uint64_t)count;
    return first;
}

static void start_column(column_worker *w)
{
    const pass *p = w->pass;
    const stencil *s = p->stencil;
    for (int64_t done = 0; done <= p->steps; done++) {
        int64_t left = p->steps - done;
        sw_box box = grown(s, &w->column, left, done == 0 ? &s->whole : &s->interior);
        w->levels[done] = (level){box.low[w->axis], box.high[w->axis], left * s->above[w->axis]};
        box.high[w->axis] = box.low[w->axis] + 1;
        if (done == 0)
            w->input = region_of(s, &p->layout, &p->source, &box);
        else
            w->plane_cycles[done] = update_cycles(s, &box);
        if (left == 0)
            w->output = region_of(s, &p->layout, &p->target, &box);
    }
    w->place = 0;
    /* The front starts early enough to fill the rings. */
    w->front = w->column.low[w->axis] - p->steps * (s->below[w->axis] + s->above[w->axis]);
}

static window ring_of(const column_worker *w, int64_t done)
{
    const stencil *s = w->pass->stencil;
    return (window){w->rings[done].data, grown(s, &w->column, w->pass->steps - done, &s->whole),
                    ring_planes(s, &s->blocking, done)};
}

static inline bool fetch_planes(void *context, uint32_t slot, sw_token *loaded)
{
    column_worker *w = context;
    int axis = w->axis;
    if (w->front == w->column.high[axis])
        return false;
    int64_t stop = w->front < w->column.low[axis] ? w->column.low[axis] : w->column.high[axis];
    advance next = {w->front, sw_min(w->front + w->pass->stencil->blocking.tile[axis], stop)};
    w->advances[slot] = next;
    w->front = next.to;
    *loaded = (sw_token){0};
    /* In two pieces where the ring wraps around. */
    for (advance wanted = added_to(&w->levels[0], next); wanted.from < wanted.to;) {
        int64_t count = sw_min(wanted.to - wanted.from, w->ring - w->place);
        sw_buffer into =
            sw_buffer_from(w->rings[0], (uint64_t)w->place * w->input.block * w->input.rows);
        sw_token got =
            sw_get(w->core, into, planes_from(w, w->input, wanted.from - w->levels[0].low, count));
        *loaded = loaded->id ? sw_both(w->core, *loaded, got) : got;
        w->place = w->place + count == w->ring ? 0 : w->place + count;
        wanted.from += count;
    }
    return true;
}

static void apply_steps(const column_worker *w, uint32_t slot)
{
    const stencil *s = w->pass->stencil;
    for (int64_t done = 1; done <= w->pass->steps; done++) {
        /* With the boundary, which each ring needs a copy of. */
        sw_box planes = grown(s, &w->column, w->pass->steps - done, &s->whole);
        level all = {planes.low[w->axis], planes.high[w->axis], w->levels[done].lead};
        advance added = added_to(&all, w->advances[slot]);
        planes.low[w->axis] = added.from;
        planes.high[w->axis] = added.to;
        window from = ring_of(w, done - 1);
        window to =
            done < w->pass->steps ? ring_of(w, done) : (window){w->out[slot].data, planes, 0};
        apply_step(s, &from, &to, &planes);
    }
}

static inline void compute_planes(void *context, uint32_t slot)
{
    column_worker *w = context;
    double cycles = 0;
    for (int64_t done = 1; done <= w->pass->steps; done++) {
        advance added = added_to(&w->levels[done], w->advances[slot]);
        cycles += w->plane_cycles[done] * (double)(added.to - added.from);
    }
    sw_compute_cycles(w->core, cycles);
    if (w->verifying)
        apply_steps(w, slot);
}

static inline sw_token store_planes(void *context, uint32_t slot)
{
    column_worker *w = context;
    const level *last = &w->levels[w->pass->steps];
    advance added = added_to(last, w->advances[slot]);
    return sw_put(w->core, w->out[slot],
                  planes_from(w, w->output, added.from - last->low, added.to - added.from));
}

void update_columns(sw_core *core, const void *argument)
{
    const pass *p = argument;
    const stencil *s = p->stencil;
    const blocking *b = &s->blocking;
    int axis = s->outer_axis;
    column_worker w = {.core = core,
                       .pass = p,
                       .axis = axis,
                       .verifying = sw_verifying(core),
                       .ring = ring_planes(s, b, 0)};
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
        start_column(&w);
        sw_pipeline(core, b->buffers, (sw_stages){fetch_planes, compute_planes, store_planes}, &w);
    }
}
