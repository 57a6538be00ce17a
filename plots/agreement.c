#include "plots/agreement.h"

#include <math.h>

enum {
    PANEL_SIZE = 350,
    MOST_COLUMNS = 3,
    SKETCH_WIDTH = 56,
    SKETCH_HEIGHT = 12
};

typedef struct span {
    double low, high;
} span;

static const agreement_point *point_at(const agreement_panel *panel, size_t index)
{
    return &g_array_index(panel->points, agreement_point, index);
}

static span span_of(const agreement_panel *panel)
{
    span s = {INFINITY, 0};
    for (size_t i = 0; i < panel->points->len; i++) {
        const agreement_point *p = point_at(panel, i);
        s = (span){fmin(s.low, fmin(p->measured, p->predicted)),
                   fmax(s.high, fmax(p->measured, p->predicted))};
    }
    return (span){s.low / 1.15, s.high * 1.15};
}

static void add_panel(figure *f, const agreement_panel *panel)
{
    span s = span_of(panel);
    figure_add(f, "$points << END\n");
    for (size_t i = 0; i < panel->points->len; i++) {
        const agreement_point *p = point_at(panel, i);
        figure_add(f, "%.6g %.6g %d\n", p->measured, p->predicted, p->fitted);
    }
    figure_add(f, "END\n");
    figure_log_axis(f, "x", s.low, s.high);
    figure_log_axis(f, "y", s.low, s.high);
    figure_text(f, "set title ", panel->title, "\n");
    figure_text(f, "set xlabel \"measured \".", panel->quantity, "\n");
    figure_add(f, "plot '+' using 1:($1/1.1):($1*1.1) with filledcurves fc rgb \"#e8e8e8\" "
                  "title \"within 10%%\", \\\n"
                  "  x with lines lc rgb \"#777777\" lw 1 notitle, \\\n"
                  "  $points using 1:($3 > 0 ? $2 : NaN) with points lt 2 pt 6 lw 1 ps 0.6 "
                  "title \"fitted\", \\\n"
                  "  $points using 1:($3 > 0 ? NaN : $2) with points lt 1 pt 7 ps 0.5 "
                  "title \"judged\"\n");
}

figure *agreement_figure(const agreement_panel *panels, size_t count)
{
    int columns = (int)MIN(count, MOST_COLUMNS);
    int rows = ((int)count + columns - 1) / columns;
    figure *f = figure_new(columns * (PANEL_SIZE + 20), rows * PANEL_SIZE);
    figure_add(f,
               "set key top left\nset ylabel \"predicted\"\nset format \"%%g\"\n"
               "set multiplot layout %d,%d\n",
               rows, columns);
    for (size_t i = 0; i < count; i++)
        add_panel(f, &panels[i]);
    figure_add(f, "unset multiplot\n");
    return f;
}

static int cell_of(span s, double value, int cells)
{
    return CLAMP((int)(log(value / s.low) / log(s.high / s.low) * cells), 0, cells - 1);
}

char *agreement_sketch(const agreement_panel *panel)
{
    span s = span_of(panel);
    char cells[SKETCH_HEIGHT][SKETCH_WIDTH];
    memset(cells, ' ', sizeof cells);
    for (int x = 0; x < SKETCH_WIDTH; x++)
        cells[(2 * x + 1) * SKETCH_HEIGHT / (2 * SKETCH_WIDTH)][x] = '.';
    for (size_t i = 0; i < panel->points->len; i++) {
        const agreement_point *p = point_at(panel, i);
        char *cell =
            &cells[cell_of(s, p->predicted, SKETCH_HEIGHT)][cell_of(s, p->measured, SKETCH_WIDTH)];
        *cell = p->fitted && *cell != '*' ? 'o' : '*';
    }
    GString *text = g_string_new(NULL);
    for (int y = SKETCH_HEIGHT - 1; y >= 0; y--) {
        g_autofree char *end = g_strdup_printf("%.3g", y == 0 ? s.low : s.high);
        g_autofree char *row = g_strchomp(g_strndup(cells[y], SKETCH_WIDTH));
        const char *label = y == SKETCH_HEIGHT / 2         ? "predicted"
                            : y % (SKETCH_HEIGHT - 1) == 0 ? end
                                                           : "";
        g_string_append_printf(text, "%11s |%s\n", label, row);
    }
    g_string_append_printf(text, "%13s%-9.3g%-*s%9.3g\n", "", s.low, SKETCH_WIDTH - 18,
                           "measured (* judged, o fitted, . equal)", s.high);
    return g_string_free(text, FALSE);
}
