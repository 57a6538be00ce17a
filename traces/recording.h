/* Writes a run's calls as a recorded stream. docs/traces.md has the format. */
#ifndef TRACES_RECORDING_H
#define TRACES_RECORDING_H

#include "runtime/observer.h"
#include "runtime/plan.h"
#include "traces/packed_file.h"

typedef struct recording {
    packed_file *file;
    observed_core current;
} recording;

recording recording_begin(packed_file *file, const sw_plan *plan);
void recording_add(recording *r, const observed_call *call);

/* The file is still to be finished. */
void recording_end(recording *r);

#endif
