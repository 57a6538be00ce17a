/* Expands the value of a [sweep] key into the values that it stands for. */
#ifndef STUDY_VALUES_H
#define STUDY_VALUES_H

#include "base/error.h"

#include <glib.h>

enum {
    MOST_SWEEP_POINTS = 200000
};

/* A comma list, with ranges (a..b, a..b+step, a..b*factor) and braces that multiply out. Returns
 * an array of distinct strings, in the order written. */
GPtrArray *values_expand(const char *text, error *err);

#endif
