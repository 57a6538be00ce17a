/* A tile's traffic and work are products of one factor for each axis. So their sums over all tiles
 * are products of sums along the axes, with the halos and the redundant updates counted exactly.
 * sw_estimate_kernel then overlaps the two. */
#include "model.h"

#include <math.h>

enum {
    REMEMBERED = 1024,
    MOST_EDGE_TILES = 8
};

typedef struct axis_sums {
    int64_t tile, steps; /* 0 in an unused entry */
    double tiles;
    double first, last; /* the share of the axis in a whole tile, and in the last one */
    double fetched;
    /* By the steps that are left: points, or along X the cycles of a row. */
    double updated[MOST_TIME_TILE];
    sw_row_cost rows[2]; /* along X, by direction */
} axis_sums;

struct model {
    const sw_plan *plan;
    const stencil *stencil;
    sw_box share; /* of a group that is as slow as any */
    double exchange[MOST_TIME_TILE + 1];
    axis_sums remembered[SW_AXES][REMEMBERED];
};

model *model_new(sw_plan *plan, const stencil *s)
{
    model *m = sw_plan_alloc(plan, sizeof *m);
    m->plan = plan;
    m->stencil = s;
    for (int axis = 0; axis < SW_AXES; axis++) {
        int64_t largest = s->largest_share[axis];
        m->share.low[axis] = sw_min(s->interior.high[axis] - largest, largest);
        m->share.high[axis] = m->share.low[axis] + largest;
    }
    return m;
}

static void add_row_cost(sw_row_cost *total, sw_row_cost part, double times)
{
    sw_add_traffic(&total->fixed, &part.fixed, times);
    sw_add_traffic(&total->each, &part.each, times);
    total->long_row += times * part.long_row;
    total->short_rows = part.short_rows;
}

static void add_tile(const model *m, axis_sums *sums, int axis, int64_t number, double times)
{
    const stencil *s = m->stencil;
    sw_box tile = m->share;
    tile.low[axis] += number * sums->tile;
    tile.high[axis] = sw_min(tile.low[axis] + sums->tile, m->share.high[axis]);
    sw_box input = grown(s, &tile, sums->steps, &s->whole);
    sums->fetched += times * (double)sw_box_extent(&input, axis);
    for (int64_t left = 0; left < sums->steps; left++) {
        sw_box updated = grown(s, &tile, left, &s->interior);
        uint64_t extent = sw_box_extent(&updated, axis);
        sums->updated[left] += times * (axis == X ? s->row_cycles[extent] : (double)extent);
    }
    if (axis != X)
        return;
    layout l = layout_of_share(s, &m->share, sums->steps);
    for (sw_direction direction = SW_GET; direction <= SW_PUT; direction++) {
        sw_region r = region_of(s, &l, NULL, direction == SW_GET ? &input : &tile);
        add_row_cost(&sums->rows[direction],
                     sw_estimate_rows(m->plan, direction, r.offset, r.block, r.row_pitch), times);
    }
}

/* Tiles along X after which their places in a line repeat. */
static int64_t alignment_period(const model *m, const axis_sums *sums)
{
    const stencil *s = m->stencil;
    uint64_t pitch = layout_of_share(s, &m->share, sums->steps).row_pitch;
    int apart = __builtin_ctzll(pitch | s->machine->line_bytes) -
                __builtin_ctzll((uint64_t)sums->tile * s->element_bytes);
    return (int64_t)1 << sw_max(apart, 0);
}

static const axis_sums *sums_along(model *m, int axis, int64_t tile, int64_t steps)
{
    axis_sums *sums = &m->remembered[axis][(uint64_t)(tile + 389 * steps) % REMEMBERED];
    if (sums->tile == tile && sums->steps == steps)
        return sums;
    const stencil *s = m->stencil;
    int64_t extent = s->largest_share[axis];
    int64_t count = (extent + tile - 1) / tile;
    *sums = (axis_sums){tile, steps, (double)count, (double)tile / (double)extent,
                        .last = (double)(extent - (count - 1) * tile) / (double)extent};
    /* Tiles near an edge lose part of their halo. Those in between differ only in alignment. */
    int64_t edge =
        sw_min(1 + steps * sw_max(s->below[axis], s->above[axis]) / tile, MOST_EDGE_TILES);
    int64_t head = sw_min(edge, count);
    int64_t tail = sw_max(count - edge - 1, head);
    int64_t samples = sw_min(axis == X ? alignment_period(m, sums) : 1, tail - head);
    for (int64_t number = 0; number < head + samples; number++)
        add_tile(m, sums, axis, number,
                 number < head ? 1 : (double)(tail - head) / (double)samples);
    for (int64_t number = tail; number < count; number++)
        add_tile(m, sums, axis, number, 1);
    return sums;
}

/* How the tiles fall to the cores: see sw_tiling. */
typedef struct dealing {
    double full_rounds, left_over; /* batches */
    double most_tiles;             /* of those left over, for one core */
} dealing;

static dealing deal(double batches, double tiles_in_batch, double cores)
{
    double rounds = floor(batches / cores);
    double left = batches - rounds * cores;
    return (dealing){rounds, left, ceil(left * tiles_in_batch / cores)};
}

/* Along the streamed axis a halo is fetched, and partly updated, once for each run of tiles. */
static axis_sums streamed_sums(model *m, const axis_sums *plain, double runs_in_column)
{
    const stencil *s = m->stencil;
    int axis = s->outer_axis;
    const axis_sums *whole = sums_along(m, axis, s->largest_share[axis], plain->steps);
    double cuts = (runs_in_column - 1) * (double)(s->below[axis] + s->above[axis]);
    axis_sums sums = *plain;
    sums.fetched = fmin(whole->fetched + cuts * (double)sums.steps, plain->fetched);
    for (int64_t left = 0; left < sums.steps; left++)
        sums.updated[left] = fmin(whole->updated[left] + cuts * (double)left, plain->updated[left]);
    return sums;
}

static void add_work(sw_demand *d, const axis_sums *const along[SW_AXES])
{
    const axis_sums *z = along[0];
    const axis_sums *y = along[1];
    sw_add_requests(&d->traffic[SW_GET], &along[X]->rows[SW_GET], z->fetched * y->tiles,
                    y->fetched / y->tiles);
    sw_add_requests(&d->traffic[SW_PUT], &along[X]->rows[SW_PUT], z->updated[0] * y->tiles,
                    y->updated[0] / y->tiles);
    for (int64_t left = 0; left < z->steps; left++)
        d->compute += z->updated[left] * y->updated[left] * along[X]->updated[left];
}

static double pass_cycles(model *m, const blocking *b, int64_t steps)
{
    const stencil *s = m->stencil;
    const axis_sums *along[SW_AXES];
    sw_demand d = {.pieces = 1, .runs = 1, .buffers = b->buffers};
    for (int axis = 0; axis < SW_AXES; axis++) {
        along[axis] = sums_along(m, axis, b->tile[axis], steps);
        d.pieces *= along[axis]->tiles;
    }
    axis_sums outer = *along[s->outer_axis];
    along[s->outer_axis] = &outer;
    double cores = s->machine->cores;
    if (b->stream) {
        const axis_sums *middle = along[1 - s->outer_axis];
        double columns = d.pieces / outer.tiles;
        dealing split = deal(columns, outer.tiles, cores);
        /* Unless the last columns divide among the cores, some core has a part of two. */
        bool straddles =
            split.left_over > 0 && fmod(cores, split.left_over) != 0 && split.most_tiles > 1;
        double cut_runs =
            fmin(straddles ? cores + split.left_over - 1 : cores, split.left_over * outer.tiles);
        double runs = split.full_rounds * cores + cut_runs;
        outer = streamed_sums(m, &outer, runs / columns);
        double widest = middle->first * along[X]->first;
        double last = split.left_over <= along[X]->tiles ? middle->last * along[X]->first : widest;
        d.busiest = widest * split.full_rounds + last * fmin(split.most_tiles * outer.first, 1);
        d.runs = split.full_rounds + fmin(split.most_tiles, 1.5);
        if (straddles) {
            double planes =
                (split.full_rounds * outer.tiles + split.most_tiles) * (double)outer.tile;
            double restart =
                (double)((s->below[s->outer_axis] + s->above[s->outer_axis]) * steps) / 2;
            d.busiest *=
                (planes + (split.full_rounds + 2) * restart) / (planes + runs / cores * restart);
        }
    } else {
        double in_batch = d.pieces / outer.tiles;
        dealing split = deal(outer.tiles, in_batch, cores);
        /* A core with few tiles may have only whole ones. */
        double whole_tile = along[0]->first * along[1]->first * along[X]->first / outer.first;
        double batches =
            fmin(split.most_tiles * whole_tile, split.most_tiles / in_batch + whole_tile);
        d.busiest = outer.first * split.full_rounds +
                    (split.left_over > 1 ? outer.first : outer.last) * batches;
    }
    d.busiest = fmin(fmax(d.busiest, 1 / cores), 1);
    add_work(&d, along);
    if (s->machine->groups > 1 && m->exchange[steps] == 0)
        m->exchange[steps] = exchange_cycles(m->plan, s, &m->share, steps);
    return m->exchange[steps] + sw_estimate_launch(m->plan) + sw_estimate_kernel(m->plan, &d);
}

double model_cycles(model *m, const blocking *b)
{
    uint64_t passes = m->stencil->steps / (uint64_t)b->steps;
    int64_t rest = (int64_t)(m->stencil->steps % (uint64_t)b->steps);
    return (double)passes * pass_cycles(m, b, b->steps) + (rest > 0 ? pass_cycles(m, b, rest) : 0);
}
