/* A workload's facts, on their way from the simulating process into the report. */
#ifndef STUDY_FACTS_H
#define STUDY_FACTS_H

#include "runtime/plan.h"

enum {
    MOST_FACT_BYTES = 1 << 20
};

/* Writes the report's `workload` and `details` as the text of a JSON object, with its NUL. Returns
 * the bytes used, or 0 with the plan's error set. */
size_t facts_pack(const sw_plan *plan, char text[MOST_FACT_BYTES]);

bool facts_write_files(const sw_plan *plan);

#endif
