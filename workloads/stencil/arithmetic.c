#include "arithmetic.h"

#include <string.h>

enum {
    CHUNK = 256
};

static unsigned char *point_in(const stencil *s, const window *w, int64_t z, int64_t y, int64_t x)
{
    int64_t at[SW_AXES] = {z - w->box.low[0], y - w->box.low[1], x - w->box.low[X]};
    if (w->ring)
        at[s->outer_axis] %= w->ring;
    uint64_t row = (uint64_t)at[0] * sw_box_extent(&w->box, 1) + (uint64_t)at[1];
    return w->data + (row * sw_box_extent(&w->box, X) + (uint64_t)at[X]) * s->element_bytes;
}

static void update_run(const stencil *s, const window *from, const window *to, int64_t z, int64_t y,
                       int64_t x, uint64_t count)
{
    double sum[CHUNK];
    double term[CHUNK];
    memset(sum, 0, count * sizeof *sum);
    for (const tap *t = s->taps; t < s->taps + s->tap_count; t++) {
        sw_load_elements(s->precision,
                         point_in(s, from, z + t->offset[0], y + t->offset[1], x + t->offset[X]),
                         term, count);
        for (uint64_t i = 0; i < count; i++)
            sum[i] += t->weight * term[i];
    }
    sw_store_elements(s->precision, point_in(s, to, z, y, x), sum, count);
}

static void update_row(const stencil *s, const window *from, const window *to, int64_t z, int64_t y,
                       const sw_box *box)
{
    memcpy(point_in(s, to, z, y, box->low[X]), point_in(s, from, z, y, box->low[X]),
           sw_box_extent(box, X) * s->element_bytes);
    if (z < 0 || z >= s->interior.high[0] || y < 0 || y >= s->interior.high[1])
        return;
    int64_t end = sw_min(box->high[X], s->interior.high[X]);
    for (int64_t x = sw_max(box->low[X], 0); x < end; x += CHUNK)
        update_run(s, from, to, z, y, x, (uint64_t)sw_min(CHUNK, end - x));
}

void apply_step(const stencil *s, const window *from, const window *to, const sw_box *box)
{
    for (int64_t z = box->low[0]; z < box->high[0]; z++)
        for (int64_t y = box->low[1]; y < box->high[1]; y++)
            update_row(s, from, to, z, y, box);
}
