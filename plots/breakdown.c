/* Where the time goes, as a stacked bar for points from the fastest to the slowest. */
#include "plots/sweep_figures.h"
#include "runtime/simulation.h"

#include <math.h>

enum {
    MOST_BARS = 16
};

static double seconds_in(const sweep_view *view, size_t row, activity a)
{
    g_autofree char *field = g_strconcat("breakdown.", activity_names[a], NULL);
    return view_field(view, row, field);
}

figure *breakdown_figure(const sweep_view *view)
{
    size_t bars = MIN(view->ranking->len, MOST_BARS);
    size_t rows[MOST_BARS];
    bool visible[ACTIVITIES] = {false};
    double longest = 0;
    for (size_t place = 0; place < view->ranking->len; place++)
        longest = fmax(longest, view_field(view, view_ranked(view, place), "time_s"));
    time_unit unit = figure_time_unit(longest);
    figure *f = figure_new(820, 150 + 22 * (int)bars);
    figure_add(f, "$bars << END\n# bar, then the time up to the end of each activity\n");
    for (size_t i = 0; i < bars; i++) {
        rows[i] = view_ranked(view, bars > 1 ? i * (view->ranking->len - 1) / (bars - 1) : 0);
        double total = 0;
        figure_add(f, "%zu 0", i);
        for (activity a = 0; a < ACTIVITIES; a++) {
            double seconds = fmax(seconds_in(view, rows[i], a), 0);
            visible[a] |= seconds > 0.002 * view_field(view, rows[i], "time_s");
            total += seconds;
            figure_add(f, " %.6g", total * unit.per_second);
        }
        figure_add(f, "\n");
    }
    figure_add(f, "END\n");
    for (size_t i = 0; i < bars; i++) {
        g_autofree char *label = view_label(view, rows[i]);
        figure_tick(f, 'y', i, label, (double)i);
    }
    g_autofree char *keys = view_keys(view);
    figure_text(f, ")\nset ylabel ", keys, "\n");
    figure_text(f, "set title ", view->title, "\n");
    figure_add(f, "set xlabel \"mean time of a core (%s)", unit.name);
    if (bars < view->ranking->len)
        figure_add(f, ", for %zu of the %u points", bars, view->ranking->len);
    figure_add(
        f,
        "\"\nset xrange [0:*]\nset yrange [%g:-0.7]\nset grid noytics\nset format x \"%%g\"\n"
        "set key outside right top\nset style fill solid noborder\nplot $bars using 2:1 with dots "
        "notitle",
        (double)bars - 0.3);
    for (activity a = 0; a < ACTIVITIES; a++)
        if (visible[a])
            figure_add(f,
                       ", \\\n  $bars using 2:1:%d:%d:($1-0.38):($1+0.38) with boxxyerror lc rgb "
                       "\"%s\" title \"%s\"",
                       a + 2, a + 3, a == ACTIVITY_IDLE ? FAINT : palette[a], activity_phrases[a]);
    figure_add(f, "\n");
    return f;
}
