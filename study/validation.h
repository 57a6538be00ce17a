/* A machine file's [validation] section: its measured error for each kind of workload.
 *
 * The section holds a digest of the hardware values, so it stops applying as soon as one of them
 * is edited or overridden. */
#ifndef STUDY_VALIDATION_H
#define STUDY_VALIDATION_H

#include "study/point.h"

typedef struct validation {
    double mean_error; /* NaN if this run is unvalidated */
    char statement[256];
} validation;

validation validation_of(const point *p);

/* The section's text, from the judged rows of predicted tables. Free with g_free. */
char *validation_section(const machine *m, const GPtrArray *tables);

#endif
