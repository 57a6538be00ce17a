#include "plots/ladder.h"

#include <math.h>

figure *ladder_figure(const char *title, const ladder_bar *bars, size_t count)
{
    figure *f = figure_new(720, 110 + 30 * (int)count);
    double most = 0;
    figure_add(f, "$bars << END\n");
    for (size_t i = 0; i < count; i++) {
        figure_add(f, "%zu %.6g\n", i, bars[i].speedup);
        most = fmax(most, bars[i].speedup);
    }
    figure_add(f, "END\n");
    for (size_t i = 0; i < count; i++)
        figure_tick(f, 'y', i, bars[i].label, (double)i);
    figure_text(f, ")\nset title ", title, "\n");
    figure_text(f, "set xlabel \"speedup over \".", bars[0].label, "\n");
    figure_add(
        f,
        "set xrange [0:%g]\nset yrange [%g:-0.6]\nunset key\nset grid noytics\n"
        "set style fill solid noborder\n"
        "plot $bars using 2:1:(0):2:($1-0.35):($1+0.35) with boxxyerror lt 1, \\\n"
        "  $bars using 2:1:(sprintf($2 < 100 ? \" %%.1fx\" : \" %%.0fx\", $2)) with labels left\n",
        most * 1.12, (double)count - 0.4);
    return f;
}
