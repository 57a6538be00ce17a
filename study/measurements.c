#include "study/measurements.h"

#include "base/files.h"
#include "base/table.h"
#include "study/config.h"
#include "study/pool.h"
#include "study/report.h"

#include <math.h>

const char *const role_names[ROLES] = {"calibrate", "judge"};

static const char *const measurable[] = {"time_s",
                                         "host_time_s",
                                         "gflops",
                                         "memory_gbps",
                                         "speedup_vs_host",
                                         "speedup_vs_one_core",
                                         "parallel_efficiency",
                                         NULL};

static bool is_setting(const table *t, int column)
{
    return strchr(table_column_name(t, column), '.') != NULL;
}

static const char *find_field(const table *t, error *err)
{
    origin header = {t->path, t->header_line};
    g_autofree char *fields = g_strjoinv(", ", (char **)measurable);
    const char *field = NULL;
    for (const char *const *name = measurable; *name; name++) {
        if (table_column(t, *name) < 0)
            continue;
        if (field) {
            fail_at(err, header, "both `%s` and `%s` are measured\nkeep one", field, *name);
            return NULL;
        }
        field = *name;
    }
    if (!field)
        fail_at(err, header, "no column holds a measurement\nname one of them %s", fields);
    return field;
}

/* A column without a section is more likely a mistaken setting than a remark. */
static bool check_columns(const table *t, const char *field, error *err)
{
    const char *const known[] = {field, "role", "source", "note", NULL};
    for (int column = 0; column < (int)t->header->len; column++) {
        const char *name = table_column_name(t, column);
        if (*name && !is_setting(t, column) && !g_strv_contains(known, name))
            return fail_at(err, (origin){t->path, t->header_line},
                           "unknown column `%s`\n"
                           "name a setting like `workload.tile`; remarks go under `note`",
                           name);
    }
    return t->rows->len > 0 ||
           fail_at(err, (origin){t->path, t->header_line}, "no rows below the header\nadd some");
}

static char *make_label(const table *t, size_t row, const bool *varies)
{
    GString *label = g_string_new(NULL);
    for (int column = 0; column < (int)t->header->len; column++)
        if (varies[column] && *table_cell(t, row, column))
            g_string_append_printf(label, "%s%s=%s", label->len ? " " : "",
                                   strchr(table_column_name(t, column), '.') + 1,
                                   table_cell(t, row, column));
    return g_string_free(label, FALSE);
}

static bool read_row(const table *t, size_t index, const char *field, measurement *row, error *err)
{
    origin where = table_origin(t, index);
    const char *given_role = table_cell(t, index, table_column(t, "role"));
    while (row->role < ROLES && g_ascii_strcasecmp(given_role, role_names[row->role]) != 0)
        row->role++;
    if (row->role == ROLES)
        return fail_at(err, where, "the role `%s` is unknown\nuse `calibrate` or `judge`",
                       given_role);
    row->measured = table_number(t, index, table_column(t, field));
    if (!(row->measured > 0))
        return fail_at(err, where,
                       "%s: `%s` is not a number above 0\n"
                       "write it with a decimal point, and without a unit or separators",
                       field, table_cell(t, index, table_column(t, field)));
    for (int column = 0; column < (int)t->header->len; column++) {
        const char *value = table_cell(t, index, column);
        if (is_setting(t, column) && *value &&
            !config_set(row->config, table_column_name(t, column), value, where, err))
            return false;
    }
    return true;
}

static void row_clear(void *pointer)
{
    measurement *row = pointer;
    settings_free(row->config);
    g_free(row->label);
}

static measurements *measurements_new(const char *path, const char *field)
{
    measurements *set = g_new(measurements, 1);
    *set = (measurements){g_filename_display_basename(path), field,
                          g_array_new(FALSE, FALSE, sizeof(measurement))};
    g_array_set_clear_func(set->rows, row_clear);
    return set;
}

measurements *measurements_read(const char *path, char *const *overrides, error *err)
{
    g_autoptr(table) t = table_read(path, "role", err);
    const char *field = t ? find_field(t, err) : NULL;
    if (!field || !check_columns(t, field, err))
        return NULL;
    g_autofree bool *varies = g_new0(bool, t->header->len);
    for (int column = 0; column < (int)t->header->len; column++)
        for (size_t i = 1; i < t->rows->len && is_setting(t, column); i++)
            varies[column] |= strcmp(table_cell(t, 0, column), table_cell(t, i, column)) != 0;

    g_autoptr(measurements) set = measurements_new(path, field);
    for (size_t i = 0; i < t->rows->len; i++) {
        measurement row = {settings_new(table_origin(t, i)), make_label(t, i, varies),
                           .predicted = NAN};
        g_array_append_val(set->rows, row);
        if (!read_row(t, i, field, measurement_at(set, i), err) ||
            !config_override(row.config, overrides, err))
            return NULL;
    }
    return g_steal_pointer(&set);
}

GPtrArray *measurements_read_all(char *const *paths, char *const *overrides, error *err)
{
    g_autofree char *folder = shipped_folder("measured");
    g_auto(GStrv) shipped = shipped_names("measured", "");
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)measurements_free);
    for (char *const *name = *paths ? paths : shipped; *name; name++) {
        bool is_shipped = !*paths || (!g_file_test(*name, G_FILE_TEST_EXISTS) &&
                                      g_strv_contains((const char *const *)shipped, *name));
        g_autofree char *path =
            is_shipped ? g_build_filename(folder, *name, NULL) : g_strdup(*name);
        measurements *set = measurements_read(path, overrides, err);
        if (!set)
            return NULL;
        g_ptr_array_add(tables, set);
    }
    if (tables->len > 0)
        return g_steal_pointer(&tables);
    fail(err, STATUS_SYSTEM, "no measurement tables in %s\ninstall swsim again", folder);
    return NULL;
}

measurements *measurements_with_role(const measurements *set, role which)
{
    measurements *copy = measurements_new(set->name, set->field);
    for (size_t i = 0; i < set->rows->len; i++) {
        measurement row = *measurement_at(set, i);
        if (row.role != which)
            continue;
        row.config = settings_copy(row.config);
        row.label = g_strdup(row.label);
        g_array_append_val(copy->rows, row);
    }
    return copy;
}

void measurements_free(measurements *set)
{
    g_free(set->name);
    g_array_unref(set->rows);
    g_free(set);
}

typedef struct prediction {
    measurements *set;
    void (*advance)(void);
    error *err;
} prediction;

static void record(void *context, size_t index, const point *p, const outcome *out)
{
    prediction *job = context;
    measurement *row = measurement_at(job->set, index);
    if (out->err.status != STATUS_OK) {
        *job->err = out->err;
        return;
    }
    g_autoptr(json_t) report = report_fields(p, out);
    row->predicted = report_number(report, job->set->field);
    if (isnan(row->predicted))
        fail_at(job->err, row->config->source,
                "this workload does not predict `%s`\n"
                "measure `time_s` instead",
                job->set->field);
    if (job->advance)
        job->advance();
}

bool measurements_predict(measurements *set, uint32_t jobs, void (*advance)(void), error *err)
{
    run_options options = {.host_only = strcmp(set->field, "host_time_s") == 0,
                           .baselines =
                               strstr(set->field, "speedup") || strstr(set->field, "efficiency")};
    prediction job = {set, advance, err};
    pool *workers = pool_new(jobs, options, record, &job);
    err->status = STATUS_OK;
    for (size_t i = 0; i < set->rows->len && err->status == STATUS_OK; i++) {
        point *p = point_new(measurement_at(set, i)->config, err);
        if (p)
            pool_submit(workers, p, i);
    }
    pool_finish(workers);
    return err->status == STATUS_OK;
}
