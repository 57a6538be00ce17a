/* Fits machine keys to the `calibrate` rows of measurement tables. It never sees a judged row. */
#ifndef STUDY_FIT_H
#define STUDY_FIT_H

#include "study/measurements.h"

typedef struct fitted_key {
    const sw_param *param;
    double start, value; /* above 0 */
    bool matters;        /* some row depends on it; if not, `value` is left as it was */
} fitted_key;

/* Told the mean error before the first round and after each. */
typedef void fit_progress(int round, double mean_error);

/* `keys` is an array of fitted_key, and `tables` of measurements. */
bool fit_keys(GArray *keys, const GPtrArray *tables, uint32_t jobs, fit_progress *progress,
              error *err);

/* A fitted value as it goes into a machine file. */
sw_text fitted_text(const sw_param *param, double value);

/* Sets the keys' values in each row of `set` that does not set them itself. */
void apply_fitted(const GArray *keys, measurements *set);

#endif
