/* Shares numbered jobs among processes that each take the next one when they are free. Unlike a
 * pool, this leaves the parent nothing to do for each job, so short jobs scale to many cores. */
#ifndef STUDY_LANES_H
#define STUDY_LANES_H

#include "base/error.h"

/* Runs in a lane's process, so its results must go to a file. A failure stops all lanes. */
typedef bool lane_job(void *context, size_t number, error *err);

/* Runs the jobs 0 to count - 1, until Ctrl-C or SIGTERM. 0 lanes means one for each local core. */
bool lanes_run(uint32_t lanes, size_t count, lane_job *job, void *context, error *err);

/* The signal that ended lanes_run early, or 0. */
int lanes_interruption(void);

#endif
