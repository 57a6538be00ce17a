/* Builds a sweep's results.csv: the swept keys, `status`, then the report's fields. */
#ifndef STUDY_RESULTS_H
#define STUDY_RESULTS_H

#include "study/axes.h"
#include "study/report.h"

typedef struct results results;

results *results_new(const axes *grid);
void results_free(results *r);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results, results_free)

void results_add(results *r, size_t point_number, const json_t *row);
bool results_write(const results *r, const char *path, error *err);

#endif
