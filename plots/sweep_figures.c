#include "plots/sweep_figures.h"

#include <unistd.h>

static const struct {
    const char *name;
    figure *(*make)(const sweep_view *view);
} figures[] = {
    {"speedup", speedup_figure},
    {"efficiency", efficiency_figure},
    {"time", time_figure},
};

void remove_sweep_figures(const char *folder)
{
    static const char *const endings[] = {"gp", "png", "svg"};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        for (size_t e = 0; e < G_N_ELEMENTS(endings); e++) {
            g_autofree char *path =
                g_strdup_printf("%s/%s.%s", folder, figures[i].name, endings[e]);
            unlink(path);
        }
    }
}

bool draw_sweep(const char *folder, GString *drawn, error *err)
{
    g_autofree char *path = g_build_filename(folder, "results.csv", NULL);
    g_autoptr(sweep_view) view = sweep_view_read(path, err);
    if (!view)
        return false;
    remove_sweep_figures(folder);
    /* On past a failure, so that every script is there even without gnuplot. */
    bool all_drawn = true;
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_autoptr(figure) f = figures[i].make(view);
        g_autofree char *stem = g_build_filename(folder, figures[i].name, NULL);
        error later;
        if (!f)
            continue;
        all_drawn = figure_save(f, stem, all_drawn ? err : &later) && all_drawn;
        g_string_append_printf(drawn, "%s%s", drawn->len ? ", " : "", figures[i].name);
    }
    return all_drawn;
}
