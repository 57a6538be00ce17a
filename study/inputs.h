/* What a workload's `prepare` step has read. It runs in the parent, so that a sweep's points share
 * it, and again only when the plugin or one of its paths changes. */
#ifndef STUDY_INPUTS_H
#define STUDY_INPUTS_H

#include "study/point.h"

/* Sets `*data`, which lasts until the next call. */
bool inputs_prepare(const point *p, const void **data, error *err);

#endif
