/* What a workload declares before it runs. */
#ifndef RUNTIME_PLAN_H
#define RUNTIME_PLAN_H

#include "models/machine.h"

enum {
    MOST_FACTS = 16
};

typedef struct fact {
    char name[32];
    double value;
} fact;

/* Plain data, to cross from a forked simulation to its parent. */
typedef struct declared {
    char description[256];
    double flops; /* NaN if the workload does not say */
    sw_precision precision;
    uint32_t fact_count;
    fact facts[MOST_FACTS];
} declared;

struct sw_plan {
    const machine *machine;
    sw_machine traits;
    const sw_workload *workload;
    void *state;
    bool verifying;
    declared declared;
    GPtrArray *blocks, *bodies;
    error *err;
};

/* Runs the workload's `plan` on `state`. The plan keeps pointing at its arguments. */
sw_plan *plan_new(const machine *m, const sw_workload *workload, void *state, bool verifying,
                  error *err);
void plan_free(sw_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sw_plan, plan_free)

#endif
