/* The kernel with overlapped tiles: each is fetched with its whole halo and stands alone. */
#include "arithmetic.h"

typedef struct tile_worker {
    sw_core *core;
    const pass *pass;
    bool verifying;
    sw_walk walk;
    sw_box tile[SW_MAX_BUFFERS];
    sw_buffer in[SW_MAX_BUFFERS], out[SW_MAX_BUFFERS], between;
} tile_worker;

static inline bool fetch_tile(void *context, uint32_t slot, sw_token *loaded)
{
    tile_worker *w = context;
    const pass *p = w->pass;
    if (!sw_next_tile(&w->walk))
        return false;
    w->tile[slot] = w->walk.tile;
    sw_box input = grown(p->stencil, &w->walk.tile, p->steps, &p->stencil->whole);
    *loaded = sw_get(w->core, w->in[slot], region_of(p->stencil, &p->layout, &p->source, &input));
    return true;
}

static void apply_steps(const tile_worker *w, uint32_t slot)
{
    const stencil *s = w->pass->stencil;
    window from = {w->in[slot].data, grown(s, &w->tile[slot], w->pass->steps, &s->whole), 0};
    for (int64_t left = w->pass->steps - 1; left >= 0; left--) {
        unsigned char *spare = from.data == w->in[slot].data ? w->between.data : w->in[slot].data;
        window to = {left == 0 ? w->out[slot].data : spare,
                     grown(s, &w->tile[slot], left, &s->whole), 0};
        apply_step(s, &from, &to, &to.box);
        from = to;
    }
}

static inline void compute_tile(void *context, uint32_t slot)
{
    tile_worker *w = context;
    const stencil *s = w->pass->stencil;
    double cycles = update_cycles(s, &w->tile[slot]);
    /* The earlier steps also update the halo that the later ones read: the redundant work. */
    for (int64_t left = 1; left < w->pass->steps; left++) {
        sw_box updated = grown(s, &w->tile[slot], left, &s->interior);
        cycles += update_cycles(s, &updated);
    }
    sw_compute_cycles(w->core, cycles);
    if (w->verifying)
        apply_steps(w, slot);
}

static inline sw_token store_tile(void *context, uint32_t slot)
{
    tile_worker *w = context;
    const pass *p = w->pass;
    return sw_put(w->core, w->out[slot],
                  region_of(p->stencil, &p->layout, &p->target, &w->tile[slot]));
}

void update_tiles(sw_core *core, const void *argument)
{
    const pass *p = argument;
    const blocking *b = &p->stencil->blocking;
    sw_tiling tiling = {.domain = p->share,
                        .tile = {b->tile[0], b->tile[1], b->tile[X]},
                        .order = {0, 1, X},
                        .batch_axes = p->stencil->outer_axis + 1};
    tile_worker w = {core, p, sw_verifying(core), .walk = sw_walk_tiles(core, &tiling)};
    buffer_sizes sizes = buffer_sizes_of(p->stencil, b);
    for (uint32_t slot = 0; slot < b->buffers; slot++) {
        w.in[slot] = sw_ldm_alloc(core, "in", (uint64_t)sizes.in);
        w.out[slot] = sw_ldm_alloc(core, "out", (uint64_t)sizes.out);
    }
    if (sizes.level_count > 0)
        w.between = sw_ldm_alloc(core, "between", (uint64_t)sizes.level[0]);
    sw_pipeline(core, b->buffers, (sw_stages){fetch_tile, compute_tile, store_tile}, &w);
}
