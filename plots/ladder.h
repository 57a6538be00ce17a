/* The optimisation ladder: a bar for each step, from the host's code to the tuned one. */
#ifndef PLOTS_LADDER_H
#define PLOTS_LADDER_H

#include "plots/figure.h"

typedef struct ladder_bar {
    const char *label;
    double speedup;
} ladder_bar;

/* The first bar is the baseline. */
figure *ladder_figure(const char *title, const ladder_bar *bars, size_t count);

#endif
