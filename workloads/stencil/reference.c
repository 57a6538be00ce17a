/* The answer that --verify expects, from plain loops over the whole grid. */
#include "arithmetic.h"

#include <inttypes.h>

#define MOST_VERIFIED_POINTS ((uint64_t)1 << 28)

static int64_t index_of(const stencil *s, int64_t z, int64_t y, int64_t x)
{
    const sw_box *w = &s->whole;
    return ((z - w->low[0]) * (w->high[1] - w->low[1]) + y - w->low[1]) * (w->high[X] - w->low[X]) +
           x - w->low[X];
}

static double rounded(const stencil *s, double value)
{
    double element = 0;
    if (s->precision == SW_F64)
        return value;
    sw_store_elements(s->precision, &element, &value, 1);
    sw_load_elements(s->precision, &element, &value, 1);
    return value;
}

static void naive_step(const stencil *s, const int64_t *distance, const double *from, double *to)
{
    for (int64_t z = 0; z < s->interior.high[0]; z++) {
        for (int64_t y = 0; y < s->interior.high[1]; y++) {
            int64_t first = index_of(s, z, y, 0);
            for (int64_t i = first; i < first + s->interior.high[X]; i++) {
                double sum = 0;
                for (uint32_t t = 0; t < s->tap_count; t++)
                    sum += s->taps[t].weight * from[i + distance[t]];
                to[i] = rounded(s, sum);
            }
        }
    }
}

bool plan_reference(sw_plan *plan, stencil *s)
{
    uint64_t points = sw_box_points(&s->whole);
    if (points > MOST_VERIFIED_POINTS)
        return sw_refuse(plan, "grid",
                         "grid %s is too large for --verify, which holds at most 2^28 points\n"
                         "verify the same settings on a smaller grid",
                         sw_format_extents(&s->grid).text);
    int64_t *distance = sw_plan_alloc(plan, s->tap_count * sizeof *distance);
    for (uint32_t t = 0; t < s->tap_count; t++) {
        const int64_t *offset = s->taps[t].offset;
        distance[t] = index_of(s, offset[0], offset[1], offset[X]) - index_of(s, 0, 0, 0);
    }
    double *grids[2] = {sw_plan_alloc(plan, points * sizeof(double)),
                        sw_plan_alloc(plan, points * sizeof(double))};
    for (uint64_t i = 0; i < points; i++)
        grids[0][i] = grids[1][i] = sw_test_value(i);
    for (uint64_t step = 0; step < s->steps; step++)
        naive_step(s, distance, grids[step % 2], grids[1 - step % 2]);
    s->reference = grids[s->steps % 2];
    return true;
}

static bool contains(const sw_box *box, int64_t z, int64_t y, int64_t x)
{
    return z >= box->low[0] && z < box->high[0] && y >= box->low[1] && y < box->high[1] &&
           x >= box->low[X] && x < box->high[X];
}

static unsigned char *element_at(const stencil *s, const layout *l, const sw_array *array,
                                 int64_t z, int64_t y, int64_t x)
{
    return array->data + region_of(s, l, array, &(sw_box){.low = {z, y, x}}).offset;
}

void fill_array(const stencil *s, const layout *l, const sw_box *share, const sw_array *array)
{
    for (int64_t z = l->box.low[0]; z < l->box.high[0]; z++)
        for (int64_t y = l->box.low[1]; y < l->box.high[1]; y++)
            for (int64_t x = l->box.low[X]; x < l->box.high[X]; x++) {
                double value = sw_test_value((uint64_t)index_of(s, z, y, x));
                if (contains(share, z, y, x) || !contains(&s->interior, z, y, x))
                    sw_store_elements(s->precision, element_at(s, l, array, z, y, x), &value, 1);
            }
}

void check_result(sw_core *host, const pass *p, const sw_array *array)
{
    /* Both sides add the terms in one order and round alike, so they must agree exactly. */
    const stencil *s = p->stencil;
    for (int64_t z = p->share.low[0]; z < p->share.high[0]; z++)
        for (int64_t y = p->share.low[1]; y < p->share.high[1]; y++)
            for (int64_t x = p->share.low[X]; x < p->share.high[X]; x++) {
                double found = 0;
                sw_load_elements(s->precision, element_at(s, &p->layout, array, z, y, x), &found,
                                 1);
                double expected = s->reference[index_of(s, z, y, x)];
                sw_check(host, found == expected,
                         "point (%" PRId64 ",%" PRId64 ",%" PRId64 ") is %.17g, not %.17g", z, y, x,
                         found, expected);
            }
}
