/* From measurement tables to a fitted machine file. */
#ifndef STUDY_CALIBRATION_H
#define STUDY_CALIBRATION_H

#include "study/fit.h"

typedef struct calibration {
    GArray *keys; /* of fitted_key */
    char *text;   /* the new machine file */
} calibration;

/* Fits the comma-separated `key_names`, or if that is NULL, the keys that the machine file marks as
 * fitted. Afterwards the tables hold the predictions of the new machine. */
bool calibrate(const GPtrArray *tables, const char *key_names, uint32_t jobs,
               fit_progress *progress, calibration *result, error *err);

void calibration_clear(calibration *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(calibration, calibration_clear)

#endif
