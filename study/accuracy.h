/* How well predictions match measurements. Errors are fractions of the measured value. */
#ifndef STUDY_ACCURACY_H
#define STUDY_ACCURACY_H

#include "study/measurements.h"

/* A figure that has no meaning for the rows is NaN. */
typedef struct accuracy {
    size_t rows;
    double mean, worst;
    double rank_correlation; /* Spearman's */
    /* Among rows that differ only in their tile: how much slower the tile that is predicted best
     * was measured to be than the best one. The worst such case. */
    double tile_regret;
} accuracy;

accuracy accuracy_of(const measurements *set, role which);

/* The rows of one role, as measurement pointers, by falling error. */
GPtrArray *rows_by_error(const measurements *set, role which);

#endif
