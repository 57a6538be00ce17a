#include "study/calibration.h"

#include "base/params.h"
#include "base/units.h"
#include "study/machine_text.h"
#include "study/validation.h"

static const settings *common_machine(const GPtrArray *tables, error *err)
{
    const settings *common = NULL;
    for (size_t t = 0; t < tables->len; t++) {
        const measurements *set = tables->pdata[t];
        for (size_t i = 0; i < set->rows->len; i++) {
            const settings *config = measurement_at(set, i)->config;
            const settings *file = machine_file(config, err);
            if (!file)
                return NULL;
            if (common && file->source.file != common->source.file) {
                fail_at(err, config->source,
                        "this row is of another machine than the first\n"
                        "calibrate one machine at a time");
                return NULL;
            }
            common = file;
        }
    }
    return common;
}

/* The machine's file and the command line's changes to it, without what only a row sets. */
static settings *base_config(const GPtrArray *tables)
{
    const settings *row = measurement_at(tables->pdata[0], 0)->config;
    settings *config = settings_new(row->source);
    for (size_t i = 0; i < row->entries->len; i++) {
        const setting *entry = settings_at(row, i);
        if (strcmp(entry->section, "machine") == 0 &&
            (entry->where.line == 0 || strcmp(entry->key, "model") == 0))
            settings_set(config, "machine", entry->key, entry->value, entry->where);
    }
    return config;
}

static bool add_key(GArray *keys, const sw_param *param, const machine *m, const char *start,
                    error *err)
{
    if (!type_is_numeric(param->type))
        return fail(err, STATUS_BAD_INPUT, "`%s` is not a number\nleave it out of --fit",
                    param->name);
    fitted_key key = {param, param_number(param, m), param_number(param, m), false};
    if (start && !quantity_parse(param->type, start, &key.start, err))
        return fail(err, STATUS_BAD_INPUT, "the comment on `%s`: %s", param->name, err->text);
    g_array_append_val(keys, key);
    return key.start > 0 ||
           fail(err, STATUS_BAD_INPUT,
                "a fit cannot start `%s` from 0\nstart it elsewhere with --set machine.%s=VALUE",
                param->name, param->name);
}

static bool choose_keys(GArray *keys, const calibration_options *options, const settings *config,
                        const machine *m, const GPtrArray *lines, error *err)
{
    const char *key_names = options->key_names;
    const sw_param *params = machine_params(m->architecture);
    g_autofree char *lower = g_ascii_strdown(key_names ? key_names : "", -1);
    g_auto(GStrv) names = g_strsplit_set(lower, ", ", -1);
    for (char **name = names; *name; name++)
        if (**name && !param_find(params, *name))
            return param_refuse_unknown(params, *name, "machine", err);
    for (const sw_param *param = params; param->name; param++) {
        g_autofree char *comment = machine_text_comment(lines, param->name);
        bool marked = g_str_has_prefix(comment, FITTED_FROM) &&
                      !settings_find(config, "machine", param->name);
        bool chosen = key_names ? g_strv_contains((const char *const *)names, param->name) : marked;
        if (chosen &&
            !add_key(keys, param, m,
                     marked && options->restart ? comment + strlen(FITTED_FROM) : NULL, err))
            return false;
    }
    return keys->len > 0 || fail(err, STATUS_BAD_INPUT,
                                 "no key to fit\nname some, like --fit get_latency,put_latency");
}

/* Writes the command line's changes and the fitted values into the text and the settings. */
static void record_values(const GArray *keys, settings *config, GPtrArray *lines)
{
    for (size_t i = 0; i < config->entries->len; i++) {
        const setting *entry = settings_at(config, i);
        if (strcmp(entry->key, "model") != 0)
            machine_text_set(lines, entry->key, entry->value, "given to swsim calibrate");
    }
    for (size_t k = 0; k < keys->len; k++) {
        const fitted_key *key = &g_array_index(keys, fitted_key, k);
        if (!key->matters)
            continue;
        sw_text value = fitted_text(key->param, key->value);
        g_autofree char *comment = g_strconcat(
            FITTED_FROM, quantity_format(key->param->type, key->start, EXACT_DIGITS).text, NULL);
        machine_text_set(lines, key->param->name, value.text, comment);
        settings_set(config, "machine", key->param->name, value.text, config->source);
    }
}

/* A value from --set is where the fit starts. Only a table's own cell holds for its row. */
static void release_overrides(const GArray *keys, const GPtrArray *tables)
{
    for (size_t t = 0; t < tables->len; t++) {
        const measurements *set = tables->pdata[t];
        for (size_t i = 0; i < (size_t)set->rows->len * keys->len; i++) {
            settings *config = measurement_at(set, i / keys->len)->config;
            const char *name = g_array_index(keys, fitted_key, i % keys->len).param->name;
            const setting *given = settings_find(config, "machine", name);
            if (given && given->where.line == 0)
                settings_remove(config, "machine", name);
        }
    }
}

bool calibrate(const GPtrArray *tables, const calibration_options *options, calibration *result,
               error *err)
{
    const settings *file = common_machine(tables, err);
    g_autoptr(settings) config = base_config(tables);
    g_autoptr(GPtrArray) lines = file ? machine_text_read(file->source.file, err) : NULL;
    GArray *keys = result->keys = g_array_new(FALSE, FALSE, sizeof(fitted_key));
    machine m;
    if (!lines || !machine_resolve(config, &m, err) ||
        !choose_keys(keys, options, config, &m, lines, err))
        return false;
    release_overrides(keys, tables);
    if (!fit_keys(keys, tables, options->jobs, options->progress, err))
        return false;
    for (size_t t = 0; t < tables->len; t++) {
        apply_fitted(keys, tables->pdata[t]);
        if (!measurements_predict(tables->pdata[t], options->jobs, NULL, err))
            return false;
    }
    record_values(keys, config, lines);
    if (!machine_resolve(config, &m, err))
        return false;
    g_autofree char *section = validation_section(&m, tables);
    result->text = machine_text_join(lines, section);
    return true;
}

void calibration_clear(calibration *result)
{
    if (result->keys)
        g_array_unref(result->keys);
    g_free(result->text);
}
