/* The baseline: plain scalar loops over dense arrays, on the host. */
#include "stencil.h"

typedef struct serial_run {
    const stencil *stencil;
    layout layout;
    sw_array source, target;
    uint64_t rows_read, planes_read; /* for each row written */
} serial_run;

static bool same_row(const tap *a, const tap *b)
{
    return a->offset[0] == b->offset[0] && a->offset[1] == b->offset[1];
}

/* What the loops touch between reading a row for tap `ahead` and reading it again for `t`. */
static uint64_t reuse_distance(const serial_run *run, const tap *t, const tap *ahead)
{
    uint64_t planes = (uint64_t)(ahead->offset[0] - t->offset[0]);
    if (planes > 0)
        return planes * (run->planes_read + 1) * run->layout.plane_pitch;
    uint64_t further_rows = (uint64_t)(ahead->offset[1] - t->offset[1]) - 1;
    return (run->rows_read + 1 + further_rows * (run->planes_read + 1)) * run->layout.row_pitch;
}

static void serial_step(sw_core *host, uint64_t step, const void *argument)
{
    (void)step;
    const serial_run *run = argument;
    const stencil *s = run->stencil;
    uint64_t both_arrays = 2 * run->layout.bytes;
    /* Taps on one row share its lines, so each row of the pattern is one stream of reads. */
    sw_region reads = region_of(s, &run->layout, &run->source, &s->interior);
    sw_access(host, SW_GET, reads, s->element_bytes, both_arrays);
    for (const tap *t = s->taps; t + 1 < s->taps + s->tap_count; t++)
        if (!same_row(t, t + 1))
            sw_access(host, SW_GET, reads, s->element_bytes, reuse_distance(run, t, t + 1));
    sw_access(host, SW_PUT, region_of(s, &run->layout, &run->target, &s->interior),
              s->element_bytes, both_arrays);
    sw_compute_cycles(host, (double)(reads.planes * reads.rows) *
                                sw_loop_cycles(s->host_loop, sw_box_extent(&s->interior, X)));
}

void run_serial_stencil(sw_core *host, const void *state)
{
    const stencil *s = state;
    serial_run run = {s, dense_layout(s, &s->whole), .rows_read = 1, .planes_read = 1};
    for (uint32_t t = 1; t < s->tap_count; t++) {
        run.rows_read += !same_row(&s->taps[t - 1], &s->taps[t]);
        run.planes_read += s->taps[t - 1].offset[0] != s->taps[t].offset[0];
    }
    run.source = sw_array_alloc(host, "grid", run.layout.bytes);
    run.target = sw_array_alloc(host, "next grid", run.layout.bytes);
    sw_repeat_alike(host, s->steps, serial_step, &run);
}
