#include "study/accuracy.h"

#include <math.h>

static int compare_errors(const void *a, const void *b)
{
    double difference = fabs(measurement_error(*(measurement *const *)b)) -
                        fabs(measurement_error(*(measurement *const *)a));
    return (difference > 0) - (difference < 0);
}

GPtrArray *rows_by_error(const measurements *set, role which)
{
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; i < set->rows->len; i++)
        if (measurement_at(set, i)->role == which)
            g_ptr_array_add(rows, measurement_at(set, i));
    g_ptr_array_sort(rows, compare_errors);
    return rows;
}

static int sign(double value)
{
    return (value > 0) - (value < 0);
}

static double rank_correlation(const GPtrArray *rows)
{
    double both = 0;
    double measured_squares = 0;
    double predicted_squares = 0;
    for (size_t i = 0; i < rows->len; i++) {
        /* Twice the rank's distance from the middle one, with ties sharing theirs. */
        double measured = 0;
        double predicted = 0;
        const measurement *row = rows->pdata[i];
        for (size_t j = 0; j < rows->len; j++) {
            const measurement *other = rows->pdata[j];
            measured += sign(row->measured - other->measured);
            predicted += sign(row->predicted - other->predicted);
        }
        both += measured * predicted;
        measured_squares += measured * measured;
        predicted_squares += predicted * predicted;
    }
    return both / sqrt(measured_squares * predicted_squares);
}

static char *settings_but_tile(const settings *config)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < config->entries->len; i++) {
        const setting *entry = settings_at(config, i);
        if (strcmp(entry->key, "tile") != 0)
            g_string_append_printf(text, "%s=%s\n", entry->key, entry->value);
    }
    return g_string_free(text, FALSE);
}

typedef struct tile_choice {
    const measurement *predicted_best, *measured_best;
    bool varies;
} tile_choice;

static double tile_regret(const GPtrArray *rows, bool larger_is_better)
{
    double direction = larger_is_better ? -1 : 1;
    g_autoptr(GHashTable) problems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < rows->len; i++) {
        const measurement *row = rows->pdata[i];
        if (!settings_find(row->config, "workload", "tile"))
            continue;
        g_autofree char *problem = settings_but_tile(row->config);
        tile_choice *choice = g_hash_table_lookup(problems, problem);
        if (!choice) {
            g_hash_table_insert(problems, g_steal_pointer(&problem),
                                g_memdup2(&(tile_choice){row, row, false}, sizeof *choice));
            continue;
        }
        choice->varies = true;
        if (direction * row->predicted < direction * choice->predicted_best->predicted)
            choice->predicted_best = row;
        if (direction * row->measured < direction * choice->measured_best->measured)
            choice->measured_best = row;
    }
    double worst = NAN;
    g_autoptr(GList) choices = g_hash_table_get_values(problems);
    for (const GList *link = choices; link; link = link->next) {
        const tile_choice *choice = link->data;
        double ratio = choice->predicted_best->measured / choice->measured_best->measured;
        worst = choice->varies ? fmax(worst, pow(ratio, direction) - 1) : worst;
    }
    return worst;
}

accuracy accuracy_of(const measurements *set, role which)
{
    g_autoptr(GPtrArray) rows = rows_by_error(set, which);
    double total = 0;
    for (size_t i = 0; i < rows->len; i++)
        total += fabs(measurement_error(rows->pdata[i]));
    return (accuracy){.rows = rows->len,
                      .mean = total / rows->len,
                      .worst = rows->len ? fabs(measurement_error(rows->pdata[0])) : NAN,
                      .rank_correlation = rows->len > 2 ? rank_correlation(rows) : NAN,
                      .tile_regret = tile_regret(rows, !g_str_has_suffix(set->field, "time_s"))};
}
