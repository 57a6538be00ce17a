/* Divides the grid among the groups, and lays a share out in memory. */
#include "stencil.h"

#include <inttypes.h>
#include <math.h>

#define MOST_SHARE_BYTES 0x1p38

static int64_t unit_of(const stencil *s, int axis)
{
    return axis == X ? s->quantum : 1;
}

static uint64_t units_along(const stencil *s, int axis)
{
    return (uint64_t)(s->interior.high[axis] / unit_of(s, axis));
}

/* The most steps whose halo the thinnest share can supply; 0 if some share is empty. */
static int64_t deepest_with(const stencil *s, const uint64_t parts[SW_AXES])
{
    int64_t steps = MOST_TIME_TILE;
    for (int axis = 0; axis < SW_AXES; axis++) {
        int64_t thinnest = (int64_t)(units_along(s, axis) / parts[axis]) * unit_of(s, axis);
        int64_t reach = sw_max(s->below[axis], s->above[axis]);
        if (thinnest == 0)
            return 0;
        if (parts[axis] > 1 && reach > 0)
            steps = sw_min(steps, thinnest / reach);
    }
    return steps;
}

int64_t deepest_time_tile(const stencil *s)
{
    return deepest_with(s, s->parts);
}

/* The lines that packing one step's halos touches, which favours faces with long rows. */
static double cut_cost(const stencil *s, const uint64_t parts[SW_AXES])
{
    double lines = 0;
    for (int axis = 0; axis < SW_AXES; axis++) {
        double depth = (double)(s->below[axis] + s->above[axis]);
        if (axis == X && depth > 0)
            depth += 2 * (double)s->machine->line_bytes / (double)s->element_bytes;
        lines += (double)(parts[axis] - 1) * depth / (double)s->interior.high[axis];
    }
    return lines;
}

static void choose_parts(stencil *s)
{
    uint64_t groups = s->machine->groups;
    int64_t needed = sw_max(1, (int64_t)(s->time_tile < s->steps ? s->time_tile : s->steps));
    double least = INFINITY;
    s->parts[0] = s->parts[1] = s->parts[X] = 1;
    s->parts[s->outer_axis] = groups;
    for (uint64_t z = groups; z >= 1; z--) {
        for (uint64_t y = groups / z; y >= 1; y--) {
            uint64_t parts[SW_AXES] = {z, y, groups / z / y};
            if (z * y * parts[X] != groups || deepest_with(s, parts) < needed ||
                cut_cost(s, parts) >= least)
                continue;
            least = cut_cost(s, parts);
            for (int axis = 0; axis < SW_AXES; axis++)
                s->parts[axis] = parts[axis];
        }
    }
}

static bool read_parts(sw_plan *plan, stencil *s)
{
    uint64_t product = 1;
    for (int axis = 0; axis < SW_AXES; axis++) {
        s->parts[axis] = axis < s->outer_axis ? 1 : s->decomposition.size[axis - s->outer_axis];
        product *= s->parts[axis];
    }
    return product == s->machine->groups ||
           sw_refuse(plan, "decomposition",
                     "decomposition %s has %" PRIu64 " parts, but machine.groups is %u\n"
                     "make them equal, or remove the key",
                     sw_format_extents(&s->decomposition).text, product, s->machine->groups);
}

bool plan_shares(sw_plan *plan, stencil *s)
{
    const char *key = s->decomposition.rank ? "decomposition" : "machine.groups";
    if (s->decomposition.rank == 0)
        choose_parts(s);
    else if (!read_parts(plan, s))
        return false;
    int64_t parts[SW_AXES];
    double bytes = (double)s->element_bytes;
    for (int axis = 0; axis < SW_AXES; axis++) {
        parts[axis] = (int64_t)s->parts[axis];
        s->largest_share[axis] =
            (int64_t)sw_divide_up(units_along(s, axis), s->parts[axis]) * unit_of(s, axis);
        bytes *= (double)(s->largest_share[axis] + s->below[axis] + s->above[axis]);
    }
    s->decomposition = extents_of(s, parts);
    if (bytes > MOST_SHARE_BYTES)
        return sw_refuse(plan, "grid",
                         "grid %s is too large: a group's share of it passes the limit of %s\n"
                         "shrink it",
                         sw_format_extents(&s->grid).text,
                         sw_format_bytes((uint64_t)MOST_SHARE_BYTES).text);
    return deepest_time_tile(s) > 0 ||
           sw_refuse(plan, key,
                     "grid %s cut %s leaves shares thinner than the halo\n"
                     "use fewer groups or a larger grid",
                     sw_format_extents(&s->grid).text, sw_format_extents(&s->decomposition).text);
}

sw_box share_of(const stencil *s, uint32_t group)
{
    sw_box share;
    uint64_t number = group;
    for (int axis = X; axis >= 0; number /= s->parts[axis--]) {
        uint64_t part = number % s->parts[axis];
        uint64_t units = units_along(s, axis);
        share.low[axis] = (int64_t)sw_part_start(units, s->parts[axis], part) * unit_of(s, axis);
        share.high[axis] =
            (int64_t)sw_part_start(units, s->parts[axis], part + 1) * unit_of(s, axis);
    }
    return share;
}

static layout padded_layout(const sw_box *box, uint64_t first, uint64_t row_pitch)
{
    uint64_t plane_pitch = row_pitch * sw_box_extent(box, 1);
    return (layout){*box, first, row_pitch, plane_pitch,
                    first + plane_pitch * sw_box_extent(box, 0)};
}

layout dense_layout(const stencil *s, const sw_box *box)
{
    return padded_layout(box, 0, sw_box_extent(box, X) * s->element_bytes);
}

layout layout_of_share(const stencil *s, const sw_box *share, int64_t steps)
{
    sw_box held = grown(s, share, steps, &s->whole);
    /* It is the first updated point of each row that starts a line, as writes gain the most. A
     * dense array is wherever C puts it, so it gets no such luck: that point is one element
     * further. */
    uint64_t line = s->machine->line_bytes;
    uint64_t halo = (uint64_t)(share->low[X] - held.low[X]) * s->element_bytes;
    uint64_t first = sw_round_up(halo, line) - halo;
    uint64_t row = sw_box_extent(&held, X) * s->element_bytes;
    return s->align ? padded_layout(&held, first, sw_round_up(row, line))
                    : padded_layout(&held, first + (uint64_t)s->quantum * s->element_bytes, row);
}
