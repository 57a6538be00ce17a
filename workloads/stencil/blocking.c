/* Settles the tile, the time tile and the buffers, and checks them against the scratchpad. */
#include "model.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define MOST_TILES 0x1p32

sw_extents extents_of(const stencil *s, const int64_t size[SW_AXES])
{
    sw_extents extents = {.rank = s->grid.rank};
    for (int axis = s->outer_axis; axis < SW_AXES; axis++)
        extents.size[axis - s->outer_axis] = (uint64_t)size[axis];
    return extents;
}

static int64_t extent_with_halo(const stencil *s, int axis, int64_t tile, int64_t steps)
{
    return sw_min(tile + steps * (s->below[axis] + s->above[axis]),
                  s->whole.high[axis] - s->whole.low[axis]);
}

/* Level 0 is the input, which also holds the planes being fetched ahead. */
int64_t ring_planes(const stencil *s, const blocking *b, int64_t level)
{
    int64_t depth = b->tile[s->outer_axis] * (level == 0 ? b->buffers : 1);
    return extent_with_halo(s, s->outer_axis, depth, 1);
}

static double level_bytes(const stencil *s, const blocking *b, int64_t level)
{
    double bytes = (double)s->element_bytes;
    for (int axis = 0; axis < SW_AXES; axis++)
        bytes *= (double)(b->stream && axis == s->outer_axis && level < b->steps
                              ? ring_planes(s, b, level)
                              : extent_with_halo(s, axis, b->tile[axis], b->steps - level));
    return bytes;
}

buffer_sizes buffer_sizes_of(const stencil *s, const blocking *b)
{
    /* Without streaming, the steps alternate between the input buffer and one more. */
    buffer_sizes sizes = {.in = level_bytes(s, b, 0),
                          .out = level_bytes(s, b, b->steps),
                          .in_count = b->stream ? 1 : b->buffers,
                          .level_count = (uint32_t)(b->stream ? b->steps - 1 : b->steps > 1)};
    for (uint32_t i = 0; i < sizes.level_count; i++)
        sizes.level[i] = level_bytes(s, b, i + 1);
    return sizes;
}

static uint64_t footprint(const stencil *s, double bytes)
{
    return sw_ldm_footprint(s->machine, (uint64_t)bytes);
}

static uint64_t levels_footprint(const stencil *s, const buffer_sizes *sizes)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < sizes->level_count; i++)
        total += footprint(s, sizes->level[i]);
    return total;
}

static uint64_t ldm_needed(const stencil *s, const blocking *b)
{
    buffer_sizes sizes = buffer_sizes_of(s, b);
    return sizes.in_count * footprint(s, sizes.in) + b->buffers * footprint(s, sizes.out) +
           levels_footprint(s, &sizes);
}

bool fits_ldm(const stencil *s, const blocking *b)
{
    return ldm_needed(s, b) <= s->machine->ldm_bytes;
}

/* Halves the tile until it fits, sparing the rows while they are not by far the longest side. */
static bool shrink_to_fit(const stencil *s, blocking *b)
{
    while (!fits_ldm(s, b)) {
        int64_t *tile = b->tile;
        int axis = tile[0] >= tile[1] ? 0 : 1;
        if (tile[X] > s->quantum && (tile[axis] == 1 || tile[X] > 16 * tile[axis]))
            axis = X;
        if (axis != X && tile[axis] == 1)
            return false;
        int64_t unit = axis == X ? s->quantum : 1;
        tile[axis] = (tile[axis] / unit + 1) / 2 * unit;
    }
    return true;
}

static bool refuse_overflow(sw_plan *plan, const stencil *s, const blocking *b)
{
    buffer_sizes sizes = buffer_sizes_of(s, b);
    char between[128] = "";
    if (sizes.level_count > 0)
        snprintf(between, sizeof between, ", steps in between: %s",
                 sw_format_bytes(levels_footprint(s, &sizes)).text);
    char remedy[128] = "no tile fits: lower time_tile or buffers, or use a smaller pattern";
    blocking smaller = *b;
    if (shrink_to_fit(s, &smaller)) {
        sw_extents tile = extents_of(s, smaller.tile);
        snprintf(remedy, sizeof remedy, "%.60s fits; `swsim tune --free tile` finds the best",
                 sw_format_extents(&tile).text);
    }
    sw_extents tile = extents_of(s, b->tile);
    return sw_refuse(plan, "tile",
                     "tile %s needs %s of LDM, but %s has %s\nin: %u x %s, out: %u x %s%s\n%s",
                     sw_format_extents(&tile).text, sw_format_bytes(ldm_needed(s, b)).text,
                     s->machine->name, sw_format_bytes(s->machine->ldm_bytes).text, sizes.in_count,
                     sw_format_bytes(footprint(s, sizes.in)).text, b->buffers,
                     sw_format_bytes(footprint(s, sizes.out)).text, between, remedy);
}

static bool read_tile(sw_plan *plan, const stencil *s, blocking *b)
{
    double tiles = 1;
    for (int axis = s->outer_axis; axis < SW_AXES; axis++) {
        b->tile[axis] = sw_min((int64_t)s->tile.size[axis - s->outer_axis], s->largest_share[axis]);
        tiles *= ceil((double)s->largest_share[axis] / (double)b->tile[axis]);
    }
    if (b->tile[X] % s->quantum != 0)
        return sw_refuse(plan, "tile",
                         "DMA cannot move rows of tile %s in this precision\n"
                         "make its last size a multiple of %" PRId64,
                         sw_format_extents(&s->tile).text, s->quantum);
    if (tiles > MOST_TILES)
        return sw_refuse(plan, "tile",
                         "tile %s cuts a group's share into %.3g tiles, past the limit of 2^32\n"
                         "use a larger tile",
                         sw_format_extents(&s->tile).text, tiles);
    if (s->buffers == 0 && !fits_ldm(s, b))
        b->buffers = 1;
    return true;
}

bool plan_blocking(sw_plan *plan, stencil *s)
{
    blocking *b = &s->blocking;
    *b = (blocking){.tile = {1, 1, s->quantum},
                    .steps = sw_max(1, sw_min((int64_t)s->time_tile, (int64_t)s->steps)),
                    .buffers = s->buffers ? (uint32_t)s->buffers : 2,
                    .stream = s->stream};
    s->model = model_new(plan, s);
    if (b->steps > deepest_time_tile(s))
        return sw_refuse(plan, "time_tile",
                         "time_tile %" PRId64 " needs a halo deeper than a neighbour's share\n"
                         "use at most %" PRId64 ", or fewer groups",
                         b->steps, deepest_time_tile(s));
    if (s->tile.rank == 0)
        choose_blocking(plan, s, b);
    else if (!read_tile(plan, s, b))
        return false;
    if (!fits_ldm(s, b))
        return refuse_overflow(plan, s, b);
    s->tile = extents_of(s, b->tile);
    s->time_tile = (uint64_t)b->steps;
    s->buffers = b->buffers;
    sw_estimate(plan, model_cycles(s->model, b));
    return true;
}
