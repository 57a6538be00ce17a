/* The files that are written while a run is simulated: --trace, --plot and --record. */
#ifndef STUDY_WATCHER_H
#define STUDY_WATCHER_H

#include "runtime/simulation.h"
#include "sim/agenda.h"

typedef struct watch_options {
    const char *trace, *plot, *record; /* paths, or NULL */
    /* These limit the trace and the plot. */
    bool some_cores;
    bool cores[SIM_MAX_CORES];
    double from, to; /* seconds; `to` is 0 for no limit */
} watch_options;

/* Read `--cores 0..7,63` and `--window 1ms..2ms`. */
bool watch_cores(watch_options *options, const char *text, const machine *m, error *err);
bool watch_window(watch_options *options, const char *text, error *err);

/* As simulate(plan, RUN_PARALLEL, ...). Says on standard error what a timeline leaves out. */
bool simulate_watched(sw_plan *plan, const watch_options *options, bool exact, run_totals *totals,
                      error *err);

/* After a run that crashed. */
void watch_sweep_up(const watch_options *options);

#endif
