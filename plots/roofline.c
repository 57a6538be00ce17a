/* Each point's rate against its flops for each byte moved, under the roof of the best point's
 * machine. */
#include "plots/sweep_figures.h"

#include <math.h>

enum {
    MOST_POINTS = 5000
};

figure *roofline_figure(const sweep_view *view)
{
    size_t best = view_ranked(view, 0);
    double peak = view_field(view, best, "peak_gflops");
    double bandwidth = view_field(view, best, "peak_gbps");
    if (!(view_field(view, best, "gflops") > 0 && view_field(view, best, "memory_bytes") > 0 &&
          peak > 0 && bandwidth > 0))
        return NULL;
    figure *f = figure_new(760, 470);
    figure_key_below(f);
    double left = peak / bandwidth / 2;
    double right = peak / bandwidth * 2;
    double bottom = peak / 10;
    figure_add(f, "$points << END\n# flops for each byte, GFLOP/s; the best first\n");
    size_t step = (view->ranking->len + MOST_POINTS - 1) / MOST_POINTS;
    for (size_t place = 0; place < view->ranking->len; place += step) {
        size_t row = view_ranked(view, place);
        double intensity = view_field(view, row, "flops") / view_field(view, row, "memory_bytes");
        if (!(isfinite(intensity) && intensity > 0))
            continue;
        figure_add(f, "%.6g %.6g\n", intensity, view_field(view, row, "gflops"));
        left = fmin(left, intensity);
        right = fmax(right, intensity);
        bottom = fmin(bottom, view_field(view, row, "gflops"));
    }
    figure_add(f, "END\n");
    figure_log_axis(f, "x", left / 2, right * 2);
    figure_log_axis(f, "y", bottom / 2, peak * 2);
    figure_text(f, "set title ", view->title, "\n");
    figure_add(f,
               "set xlabel \"useful flops for each byte moved\"\nset ylabel \"GFLOP/s\"\n"
               "set samples 600\nroof(x) = x * %e < %e ? x * %e : %e\n"
               "plot roof(x) with lines lt 8 title \"peaks: %.3g GB/s, %.0f GFLOP/s\", \\\n"
               "  $points with points lt 1 pt 7 ps 0.5 notitle, \\\n"
               "  $points every ::0::0 with points lt 2 pt 6 ps 1.4",
               bandwidth, peak, bandwidth, peak, bandwidth, peak);
    g_autofree char *label = view_label(view, best);
    figure_text(f, " title \"best: \".", label, "\n");
    return f;
}
