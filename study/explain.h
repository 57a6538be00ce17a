/* What each change to a run would gain, found by simulating it. */
#ifndef STUDY_EXPLAIN_H
#define STUDY_EXPLAIN_H

#include "study/trials.h"

/* Each is an array of trials that ran. */
typedef struct explanation {
    GPtrArray *options;  /* the best other value of each tunable key, fastest first */
    GPtrArray *hardware; /* fastest first */
    GPtrArray *ladder;   /* the plugin's steps, and then the tuned run; empty if it has none */
} explanation;

/* `report` is that of the point as it is. */
bool explain(const point *p, const json_t *report, uint32_t jobs, explanation *result, error *err);

void explanation_clear(explanation *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(explanation, explanation_clear)

#endif
