/* The host's program. */
#ifndef HPCG_RUN_H
#define HPCG_RUN_H

#include "hpcg/job.h"

typedef struct run_findings {
    double step_cycles[STEP_KINDS]; /* in the first iteration */
    sw_graph_times finest_sweep;
    double *residuals; /* filled when verifying; the caller gives room for them */
} run_findings;

void run_job(sw_core *host, const job *j, run_findings *out);
void run_job_on_host(sw_core *host, const job *j, uint64_t iterations);

#endif
