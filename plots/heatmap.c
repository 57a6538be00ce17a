/* The time over the sweep's last two dimensions, with the best point and the LDM limit. Where more
 * keys are swept, a cell shows the best of them. */
#include "plots/sweep_figures.h"
#include "swsim/tiling.h"

#include <math.h>

enum {
    MOST_CELLS = 20000,
    MOST_LABELLED = 160,
    MOST_X_TICKS = 16,
    MOST_Y_TICKS = 44
};

typedef struct cell {
    double slowdown; /* against the best point; 0 if no point ran */
    bool overflows;
} cell;

typedef struct heatmap {
    const dimension *x, *y;
    cell *cells;
} heatmap;

static cell *cell_of(const heatmap *h, size_t row)
{
    return &h->cells[h->y->index[row] * h->x->labels->len + h->x->index[row]];
}

static bool overflows_at(const heatmap *h, size_t x, size_t y)
{
    const cell *c = &h->cells[y * h->x->labels->len + x];
    return c->overflows && c->slowdown == 0;
}

static double fill_cells(const heatmap *h, const sweep_view *view)
{
    double most = 1;
    for (size_t place = 0; place < view->ranking->len; place++) {
        size_t row = view_ranked(view, place);
        if (cell_of(h, row)->slowdown == 0)
            cell_of(h, row)->slowdown =
                view_cost(view, row) / view_cost(view, view_ranked(view, 0));
        most = fmax(most, cell_of(h, row)->slowdown);
    }
    int status_column = table_column(view->table, "status");
    for (size_t row = 0; row < view->table->rows->len; row++)
        cell_of(h, row)->overflows |=
            strstr(table_cell(view->table, row, status_column), "of LDM") != NULL;
    return most;
}

/* Returns whether any cell overflows. */
static bool add_limit(figure *f, const heatmap *h)
{
    bool any = false;
    for (size_t y = 0; y < h->y->labels->len; y++) {
        for (size_t x = 0; x < h->x->labels->len; x++) {
            bool here = overflows_at(h, x, y);
            any = any || here;
            if (here)
                figure_add(f,
                           "set object rect center %zu,%zu size 1,1 fc rgb \"#dddddd\" fs solid "
                           "noborder back\n",
                           x, y);
            if (x > 0 && here != overflows_at(h, x - 1, y))
                figure_add(f, "set arrow from %zu-0.5,%zu-0.5 rto 0,1 nohead lt 2 front\n", x, y);
            if (y > 0 && here != overflows_at(h, x, y - 1))
                figure_add(f, "set arrow from %zu-0.5,%zu-0.5 rto 1,0 nohead lt 2 front\n", x, y);
        }
    }
    return any;
}

static void add_axis(figure *f, char axis, const dimension *d)
{
    size_t step = sw_divide_up(d->labels->len, axis == 'x' ? MOST_X_TICKS : MOST_Y_TICKS);
    for (size_t i = 0; i < d->labels->len; i += step)
        figure_tick(f, axis, i, d->labels->pdata[i], (double)i);
    figure_add(f, ")\nset %crange [-0.5:%g]\nset %clabel ", axis, d->labels->len - 0.5, axis);
    figure_text(f, "", d->name, "\n");
}

figure *heatmap_figure(const sweep_view *view)
{
    size_t count = view->dimensions->len;
    if (count < 2)
        return NULL;
    heatmap h = {view_dimension(view, count - 1), view_dimension(view, count - 2), NULL};
    size_t cells = (size_t)h.x->labels->len * h.y->labels->len;
    if (cells > MOST_CELLS)
        return NULL;
    g_autofree cell *storage = h.cells = g_new0(cell, cells);
    double most = fill_cells(&h, view);
    figure *f = figure_new(760, CLAMP(210 + 26 * (int)h.y->labels->len, 320, 1050));
    figure_add(f, "$cells << END\n# x, y, time over the best\n");
    for (size_t i = 0; i < cells; i++)
        if (storage[i].slowdown > 0)
            figure_add(f, "%zu %zu %.4g\n", i % h.x->labels->len, i / h.x->labels->len,
                       storage[i].slowdown);
    figure_add(f, "END\n");
    bool has_limit = add_limit(f, &h);
    add_axis(f, 'x', h.x);
    add_axis(f, 'y', h.y);
    figure_text(f, "set title ", view->title, "\n");
    g_autofree char *others = view_names(view, count - 2);
    g_autofree char *label =
        g_strconcat(view_flops_vary(view) ? "time per flop," : "time", " over the best",
                    count > 2 ? ", at the best " : "", others, NULL);
    figure_text(f, "set cblabel ", label, " offset 1.5\n");
    figure_log_axis(f, "cb", 1, fmax(most, 1.01));
    figure_key_below(f);
    size_t best = view_ranked(view, 0);
    figure_add(
        f,
        "set object rect center %zu,%zu size 0.96,0.96 fs empty border rgb \"black\" lw 2.5 front\n"
        "set palette defined (0 \"#f7fcc4\", 1 \"#a1dab4\", 2 \"#6cc5d0\", 3 \"#6a9fd8\")\n"
        "unset grid\n"
        "plot $cells using 1:2:(0.5):(0.5):3 with boxxyerror fs solid noborder lc palette notitle",
        h.x->index[best], h.y->index[best]);
    if (cells <= MOST_LABELLED && h.x->labels->len <= 14 && h.y->labels->len <= MOST_Y_TICKS)
        figure_add(f, ", \\\n  $cells using 1:2:(sprintf($3 < 10 ? \"%%.2f\" : \"%%.0f\", $3)) "
                      "with labels notitle");
    figure_add(f, ", \\\n  keyentry with boxes fs empty lc rgb \"black\" lw 2 title \"best\"");
    if (has_limit)
        figure_add(
            f, ", \\\n  keyentry with lines lt 2 title \"LDM limit\", \\\n"
               "  keyentry with boxes fs solid noborder lc rgb \"#dddddd\" title \"does not fit\"");
    figure_add(f, "\n");
    return f;
}
