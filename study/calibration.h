/* From measurement tables to a fitted machine file. */
#ifndef STUDY_CALIBRATION_H
#define STUDY_CALIBRATION_H

#include "study/fit.h"

typedef struct calibration {
    GArray *keys; /* of fitted_key */
    char *text;   /* the new machine file */
} calibration;

typedef struct calibration_options {
    const char *key_names; /* comma-separated; NULL for those that the file marks as fitted */
    bool restart;          /* from the values in the file's comments, not its current ones */
    uint32_t jobs;
    fit_progress *progress;
} calibration_options;

/* Afterwards the tables hold the predictions of the new machine. */
bool calibrate(const GPtrArray *tables, const calibration_options *options, calibration *result,
               error *err);

void calibration_clear(calibration *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(calibration, calibration_clear)

#endif
