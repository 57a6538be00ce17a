/* Finds the fastest values of the tunable keys that a configuration leaves open.
 *
 * A plugin with an analytic model proposes candidates, and the most promising are simulated. Keys
 * that no candidate sets are then tried one at a time, from their rows' `tune` values. */
#ifndef STUDY_TUNE_H
#define STUDY_TUNE_H

#include "study/trials.h"

typedef struct tuning {
    settings *best;  /* with every tuned key written out */
    GPtrArray *keys; /* the names of those keys */
    double time;
    size_t simulations;
} tuning;

bool tune(const settings *config, uint32_t jobs, tuning *result, error *err);

/* Removes the comma-separated tunable keys `names`, or all of them for "all". */
bool free_keys(settings *config, const char *names, error *err);

/* The [machine] and [workload] sections as a file that works from any folder. Free with g_free. */
char *config_text(const point *p, const char *path);

void tuning_clear(tuning *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tuning, tuning_clear)

#endif
