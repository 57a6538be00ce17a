/* Runs the tasks on the workers, or one after another on the host. */
#ifndef CODELET_KERNEL_H
#define CODELET_KERNEL_H

#include "codelet/tasks.h"

typedef struct task_job {
    tasks tasks;
    sw_schedule schedule;
    double cycles_per_weight, host_cycles_per_weight;
    /* A buffer has the inputs, then the outputs. If those do not fit, both stream through all of
     * it, and `output_place` is 0. */
    uint64_t buffer_bytes, output_place;
} task_job;

sw_graph_times run_tasks(sw_core *host, const task_job *job);
void run_tasks_on_host(sw_core *host, const task_job *job);

#endif
