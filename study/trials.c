#include "study/trials.h"

#include "study/pool.h"

#include <math.h>

static void trial_free(void *pointer)
{
    trial *t = pointer;
    g_free(t->label);
    settings_free(t->config);
    json_decref(t->report);
    g_free(t);
}

GPtrArray *trials_new(void)
{
    return g_ptr_array_new_with_free_func(trial_free);
}

trial *trials_add(GPtrArray *trials, const char *label, const settings *base, const char *changes)
{
    trial *t = g_new(trial, 1);
    *t = (trial){.label = g_strdup(label), .config = settings_copy(base)};
    g_auto(GStrv) assignments = g_strsplit(changes, ";", -1);
    for (char **assignment = assignments; *assignment; assignment++) {
        g_auto(GStrv) sides = g_strsplit(*assignment, "=", 2);
        if (g_strv_length(sides) == 2)
            settings_set(t->config, "workload", g_strstrip(sides[0]), g_strstrip(sides[1]),
                         base->source);
    }
    g_ptr_array_add(trials, t);
    return t;
}

static void keep_result(void *trials, size_t index, const point *p, const outcome *out)
{
    trial *t = ((const GPtrArray *)trials)->pdata[index];
    t->err = out->err;
    t->report = out->err.status == STATUS_OK ? report_new(p, out) : NULL;
}

bool trials_run(const GPtrArray *trials, guint first, uint32_t jobs, error *err)
{
    pool *workers = pool_new(jobs, (run_options){0}, keep_result, (void *)trials);
    for (guint i = first; i < trials->len; i++) {
        trial *t = trials->pdata[i];
        point *p = point_new(t->config, &t->err);
        if (p)
            pool_submit(workers, p, i);
    }
    pool_finish(workers);
    for (guint i = first; i < trials->len; i++) {
        const trial *t = trials->pdata[i];
        if (t->report || t->err.status == STATUS_BAD_INPUT)
            continue;
        *err = t->err;
        return error_add_line(err, "this was with %s", t->label);
    }
    return true;
}

double trial_time(const trial *t)
{
    return t->report ? report_number(t->report, "time_s") : INFINITY;
}

char *resolved_setting(const json_t *report, const char *key)
{
    const json_t *value =
        json_object_get(json_object_get(json_object_get(report, "config"), "workload"), key);
    return json_is_integer(value) ? g_strdup_printf("%lld", json_integer_value(value))
                                  : g_strdup(json_string_value(value));
}
