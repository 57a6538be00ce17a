#include "plots/timeline.h"

#include "plots/figure.h"
#include "sim/agenda.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_SLICES = 30000,
    GETS_SHOWN = 6,
    LANES = SIM_MAX_CORES + 1
};

struct timeline_plot {
    double from, to; /* `to` is 0 until it is known */
    bool full;
    GArray *slices;
    /* By lane: the pieces of work so far, and whether the last slice was a get. */
    int pieces[LANES];
    bool getting[LANES];
};

timeline_plot *timeline_plot_new(double from, double to)
{
    timeline_plot *plot = g_new(timeline_plot, 1);
    *plot = (timeline_plot){from, to, .slices = g_array_new(FALSE, FALSE, sizeof(slice))};
    return plot;
}

void timeline_plot_free(timeline_plot *plot)
{
    g_array_unref(plot->slices);
    g_free(plot);
}

static int lane_of(const slice *s)
{
    return s->core.index + 1;
}

void timeline_plot_add(timeline_plot *plot, const slice *s)
{
    if (s->core.group != 0 || (plot->to > 0 && s->start >= plot->to))
        return;
    if (plot->slices->len >= MOST_SLICES && !plot->full) {
        fprintf(stderr, "The plot ends after %d slices; --window shows a later part\n",
                MOST_SLICES);
        plot->full = true;
        plot->to = s->start;
        return;
    }
    int lane = lane_of(s);
    plot->pieces[lane] += s->kind == SLICE_GET && !plot->getting[lane];
    plot->getting[lane] = s->kind == SLICE_GET;
    if (plot->to == 0 && plot->pieces[lane] > GETS_SHOWN)
        plot->to = s->start;
    g_array_append_val(plot->slices, *s);
}

static void add_slices(figure *f, const timeline_plot *plot, const int *row_of, double scale)
{
    /* A lane has its gets above its compute, and its puts below. */
    static const double bands[SLICE_KINDS][2] = {
        {-0.2, 0.2}, {-0.2, 0.2}, {-0.45, -0.2}, {0.2, 0.45}};
    for (slice_kind kind = 0; kind < SLICE_KINDS; kind++) {
        figure_add(f, "$kind%d << END\n", kind);
        for (size_t i = 0; i < plot->slices->len; i++) {
            const slice *s = &g_array_index(plot->slices, slice, i);
            if (s->kind == kind)
                figure_add(f, "%.9g %.9g %g %g\n", s->start * scale, s->end * scale,
                           row_of[lane_of(s)] + bands[kind][0],
                           row_of[lane_of(s)] + bands[kind][1]);
        }
        figure_add(f, "END\n");
    }
}

static void add_lane_names(figure *f, const bool *used, const int *row_of, int rows)
{
    const char *separator = "set ytics (";
    for (int lane = 0; lane < LANES; lane++) {
        if (!used[lane] || (rows > 20 && (lane == 0 || (lane - 1) % 8 != 0)))
            continue;
        g_autofree char *name = lane == 0 ? g_strdup("MPE") : g_strdup_printf("CPE %d", lane - 1);
        figure_add(f, "%s\"%s\" %d", separator, name, row_of[lane]);
        separator = ", ";
    }
    figure_add(f, "%s\n", separator[0] == ',' ? ")" : "unset ytics");
}

bool timeline_plot_save(const timeline_plot *plot, const char *title, const char *path, error *err)
{
    static const char *const names[SLICE_KINDS] = {"compute", "direct access",
                                                   "get, from its issue", "put, from its issue"};
    static const int colours[SLICE_KINDS] = {1, 3, 5, 4};
    bool used[LANES] = {false};
    bool present[SLICE_KINDS] = {false};
    double last = 0;
    for (size_t i = 0; i < plot->slices->len; i++) {
        const slice *s = &g_array_index(plot->slices, slice, i);
        used[lane_of(s)] = present[s->kind] = true;
        last = fmax(last, s->end);
    }
    if (last == 0)
        return fail(err, STATUS_BAD_INPUT,
                    "nothing to draw in %s: no compute or DMA falls in it\n"
                    "widen --cores or --window",
                    path);
    int row_of[LANES];
    int rows = 0;
    for (int lane = 0; lane < LANES; rows += used[lane++])
        row_of[lane] = rows;
    double end = plot->to > plot->from ? fmin(plot->to, last) : last;
    time_unit unit = figure_time_unit(end);
    double scale = unit.per_second;
    g_autoptr(figure) f = figure_new(900, 170 + (rows > 20 ? 9 : 30) * rows);
    add_slices(f, plot, row_of, scale);
    add_lane_names(f, used, row_of, rows);
    figure_key_below(f);
    figure_text(f, "set title ", title, "\n");
    figure_add(
        f,
        "set xrange [%.9g:%.9g]\nset yrange [%g:-0.7]\nset xlabel \"time (%s)\"\nunset grid\n"
        "set style fill solid noborder\nplot ",
        plot->from * scale, end * scale, rows - 0.3, unit.name);
    const char *separator = "";
    for (slice_kind kind = 0; kind < SLICE_KINDS; kind++) {
        if (!present[kind])
            continue;
        figure_add(f, "%s$kind%d using 1:3:1:2:3:4 with boxxyerror lt %d title \"%s\"", separator,
                   kind, colours[kind], names[kind]);
        separator = ", ";
    }
    figure_add(f, "\n");
    return figure_save_as(f, path, err);
}
