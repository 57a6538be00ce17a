/* A picture of what each core of group 0 does over time. */
#ifndef PLOTS_TIMELINE_H
#define PLOTS_TIMELINE_H

#include "base/error.h"
#include "runtime/observer.h"

typedef struct timeline_plot timeline_plot;

/* If `to` is 0, the picture ends after the first few pieces of work. */
timeline_plot *timeline_plot_new(double from, double to, const char *worker);
void timeline_plot_free(timeline_plot *plot);

void timeline_plot_add(timeline_plot *plot, const slice *s);
void timeline_plot_link(timeline_plot *plot, const slice *before, const slice *after);
bool timeline_plot_save(const timeline_plot *plot, const char *title, const char *path, error *err);

#endif
