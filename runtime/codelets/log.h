/* Tells an observer about a graph's run. For a recording, the schedule is frozen into signals. */
#ifndef RUNTIME_CODELETS_LOG_H
#define RUNTIME_CODELETS_LOG_H

#include "runtime/codelets/dataflow.h"

codelet_log *log_new(const dataflow *run);
void log_free(codelet_log *log);

void log_take(const dataflow *run, uint32_t core, offer taken);
void log_codelet(const dataflow *run, uint32_t core, sw_codelet done, sim_time start, sim_time end);

/* A worker's signal, and the host's wait for it if the host schedules. */
void log_signal(const dataflow *run, uint32_t core, sw_codelet done, sim_time stall);

/* For the work that the host has just booked. */
void log_host_work(const dataflow *run, sim_time duration);
void log_host_signal(const dataflow *run);

#endif
