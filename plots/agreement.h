/* Predicted against measured values. */
#ifndef PLOTS_AGREEMENT_H
#define PLOTS_AGREEMENT_H

#include "plots/figure.h"

typedef struct agreement_point {
    double measured, predicted;
    bool fitted;
} agreement_point;

typedef struct agreement_panel {
    const char *title, *quantity;
    GArray *points; /* at least one */
} agreement_panel;

figure *agreement_figure(const agreement_panel *panels, size_t count);

/* One panel in characters, for a terminal. Free with g_free. */
char *agreement_sketch(const agreement_panel *panel);

#endif
