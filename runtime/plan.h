/* What a workload declares before it runs. */
#ifndef RUNTIME_PLAN_H
#define RUNTIME_PLAN_H

#include "models/machine.h"
#include "runtime/observer.h"

enum {
    MOST_FACTS = 16,
    MOST_PROPOSALS = 32
};

typedef struct fact {
    char name[32];
    double value;
} fact;

/* Plain data, to cross from a forked simulation to its parent. */
typedef struct declared {
    char description[256];
    double flops, needed_bytes, estimate; /* NaN if the workload does not say */
    sw_precision precision;
    uint32_t fact_count;
    fact facts[MOST_FACTS];
} declared;

typedef struct proposal {
    double estimate;
    char settings[128];
} proposal;

typedef struct proposals {
    uint32_t count;
    proposal best[MOST_PROPOSALS]; /* in order */
} proposals;

struct sw_plan {
    const machine *machine;
    sw_machine traits;
    const sw_workload *workload;
    void *state;
    bool verifying;
    declared declared;
    GArray *owned;
    error *err;
    /* Optional */
    const settings *config;
    const void *prepared;
    proposals *proposals;
    const observer *observer; /* of the parallel run */
};

/* The plan keeps pointing at its arguments. */
sw_plan *plan_new(const machine *m, const sw_workload *workload, void *state, bool verifying,
                  error *err);

/* Runs the workload's `plan`. */
bool plan_workload(sw_plan *plan);

/* `thing` is destroyed with the plan. */
void plan_own(sw_plan *plan, void *thing, GDestroyNotify destroy);

bool key_is_set(const settings *config, const char *key);

void plan_free(sw_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sw_plan, plan_free)

#endif
