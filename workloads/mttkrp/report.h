#ifndef MTTKRP_REPORT_H
#define MTTKRP_REPORT_H

#include "mttkrp/job.h"

void report_tensor(sw_plan *plan, const job *j, bool is_file);
void report_run(sw_plan *plan, const job *j, const findings *found);

#endif
