#include "plots/timeline.h"

#include "plots/figure.h"
#include "sim/agenda.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_SLICES = 30000,
    GETS_SHOWN = 6,
    CODELETS_SHOWN = 12,
    MOST_LINKS = 3000,
    LANES = SIM_MAX_CORES + 1
};

struct timeline_plot {
    double from, to;    /* `to` is 0 until it is known */
    const char *worker; /* what one is called */
    bool full;
    GArray *slices;
    GArray *links; /* pairs of slices */
                   /* By lane: the pieces of work so far, and whether the last slice was a get. */
    int pieces[LANES];
    bool getting[LANES];
    int codelets[LANES];
};

timeline_plot *timeline_plot_new(double from, double to, const char *worker)
{
    timeline_plot *plot = g_new(timeline_plot, 1);
    *plot = (timeline_plot){from, to, worker, .slices = g_array_new(FALSE, FALSE, sizeof(slice)),
                            .links = g_array_new(FALSE, FALSE, sizeof(slice))};
    return plot;
}

void timeline_plot_free(timeline_plot *plot)
{
    g_array_unref(plot->slices);
    g_array_unref(plot->links);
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
    plot->codelets[lane] += s->kind == SLICE_CODELET;
    if (plot->to == 0 && (plot->codelets[lane] > 0 ? plot->codelets[lane] > CODELETS_SHOWN
                                                   : plot->pieces[lane] > GETS_SHOWN))
        plot->to = s->start;
    g_array_append_val(plot->slices, *s);
}

void timeline_plot_link(timeline_plot *plot, const slice *before, const slice *after)
{
    if (after->core.group == 0 && plot->links->len < 2 * MOST_LINKS &&
        (plot->to == 0 || after->start < plot->to))
        g_array_append_vals(plot->links, (slice[]){*before, *after}, 2);
}

static void add_links(figure *f, const timeline_plot *plot, const int *row_of, double scale)
{
    figure_add(f, "$links << END\n");
    for (size_t i = 0; i < plot->links->len; i += 2) {
        const slice *ends = &g_array_index(plot->links, slice, i);
        figure_add(f, "%.9g %d %.9g %d\n", ends[0].end * scale, row_of[lane_of(&ends[0])],
                   (ends[1].start - ends[0].end) * scale,
                   row_of[lane_of(&ends[1])] - row_of[lane_of(&ends[0])]);
    }
    figure_add(f, "END\n");
}

static void add_slices(figure *f, const timeline_plot *plot, const int *row_of, double scale)
{
    /* A lane has its gets above its compute, and its puts below. */
    static const double bands[SLICE_KINDS][2] = {
        {-0.2, 0.2}, {-0.2, 0.2}, {-0.45, -0.2}, {0.2, 0.45}, {-0.2, 0.2}};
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

static void add_lane_names(figure *f, const char *worker, const bool *used, const int *row_of,
                           int rows)
{
    const char *separator = "set ytics (";
    for (int lane = 0; lane < LANES; lane++) {
        if (!used[lane] || (rows > 20 && (lane == 0 || (lane - 1) % 8 != 0)))
            continue;
        g_autofree char *name =
            lane == 0 ? g_strdup("MPE") : g_strdup_printf("%s %d", worker, lane - 1);
        figure_add(f, "%s\"%s\" %d", separator, name, row_of[lane]);
        separator = ", ";
    }
    figure_add(f, "%s\n", separator[0] == ',' ? ")" : "unset ytics");
}

bool timeline_plot_save(const timeline_plot *plot, const char *title, const char *path, error *err)
{
    static const char *const names[SLICE_KINDS] = {
        "compute", "direct access", "get, from its issue", "put, from its issue", "codelet"};
    static const char *const styles[SLICE_KINDS] = {"lt 1", "lt 3", "lt 5", "lt 4",
                                                    "fs empty lc \"black\" lw 0.5"};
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
    g_autoptr(figure) f =
        figure_new(plot->links->len > 0 ? 1200 : 900, 170 + (rows > 20 ? 9 : 30) * rows);
    add_slices(f, plot, row_of, scale);
    add_links(f, plot, row_of, scale);
    add_lane_names(f, plot->worker, used, row_of, rows);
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
        figure_add(f, "%s$kind%d using 1:3:1:2:3:4 with boxxyerror %s title \"%s\"", separator,
                   kind, styles[kind], names[kind]);
        separator = ", ";
    }
    if (plot->links->len > 0)
        figure_add(f, ", $links with vectors filled head size screen 0.006,20 fixed lc "
                      "\"#80505050\" lw 0.6 title \"dependence\"");
    figure_add(f, "\n");
    return figure_save_as(f, path, err);
}
