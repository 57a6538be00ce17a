/* Runs variations of one configuration. */
#ifndef STUDY_TRIALS_H
#define STUDY_TRIALS_H

#include "study/report.h"

typedef struct trial {
    char *label;
    settings *config;
    json_t *report; /* NULL until it has run, or if it cannot */
    error err;
} trial;

GPtrArray *trials_new(void);

/* Adds `base` with `changes` on top: workload settings such as "tile=4x8; buffers=2". */
trial *trials_add(GPtrArray *trials, const char *label, const settings *base, const char *changes);

/* Runs those from `first` on, without baselines. It fails only on a fault that is not the input's.
 */
bool trials_run(const GPtrArray *trials, guint first, uint32_t jobs, error *err);

/* Infinite if it cannot run. */
double trial_time(const trial *t);

/* A setting as the report resolved it, or NULL. Free with g_free. */
char *resolved_setting(const json_t *report, const char *key);

#endif
