/* The report of one run, as JSON. The text, the CSV and the figures are all made from this. */
#ifndef STUDY_REPORT_H
#define STUDY_REPORT_H

#include "study/point.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Enough digits for any use, and few enough that 0.1 prints as 0.1. */
#define REPORT_JSON_FLAGS JSON_REAL_PRECISION(15)

/* The measured fields alone, without `config` and `workload`. */
json_t *report_fields(const point *p, const outcome *out);
json_t *report_new(const point *p, const outcome *out);

/* Simulates in a child process and waits for it. NULL if the point does not run. */
json_t *simulate_report(const point *p, run_options options, error *err);

/* NaN for null. */
double report_number(const json_t *object, const char *field);

/* null unless it is finite. */
json_t *json_number(double value);
/* The same, without a decimal point for a whole number. */
json_t *json_count(double value);

/* Any bytes as a JSON string, with what is not UTF-8 replaced. */
json_t *json_text(const char *text);

#endif
