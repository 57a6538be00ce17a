/* Measurement tables: runs on real hardware, each with its settings. docs/accuracy.md has the
 * format. */
#ifndef STUDY_MEASUREMENTS_H
#define STUDY_MEASUREMENTS_H

#include "base/settings.h"

typedef enum role {
    ROLE_CALIBRATE,
    ROLE_JUDGE,
    ROLES
} role;
extern const char *const role_names[ROLES];

typedef struct measurement {
    settings *config; /* its source is the row */
    char *label;      /* the settings that differ between the table's rows */
    role role;
    double measured;
    double predicted; /* NaN until predicted */
} measurement;

typedef struct measurements {
    char *name;        /* the file's, without its folder */
    const char *field; /* the report's field that was measured */
    GArray *rows;
} measurements;

/* `overrides` applies to every row, as in config_override. */
measurements *measurements_read(const char *path, char *const *overrides, error *err);
/* Reads the NULL-terminated `paths`, or every table that ships with swsim if there are none. A path
 * that is not a file may name a shipped table. */
GPtrArray *measurements_read_all(char *const *paths, char *const *overrides, error *err);

/* A copy with the rows of one role. */
measurements *measurements_with_role(const measurements *set, role which);

void measurements_free(measurements *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(measurements, measurements_free)

static inline measurement *measurement_at(const measurements *set, size_t index)
{
    return &g_array_index(set->rows, measurement, index);
}

/* Signed, as a fraction of the measured value. */
static inline double measurement_error(const measurement *row)
{
    return row->predicted / row->measured - 1;
}

/* Simulates every row. `advance`, unless NULL, is called after each. */
bool measurements_predict(measurements *set, uint32_t jobs, void (*advance)(void), error *err);

#endif
