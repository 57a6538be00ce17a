#include "study/results.h"

#include "base/files.h"
#include "base/table.h"

typedef struct csv_line {
    char *text;
    size_t fields; /* columns that later rows bring are added when writing */
} csv_line;

struct results {
    const axes *grid;
    json_t *columns; /* an ordered set of names */
    GArray *lines;
};

static void line_clear(void *line)
{
    g_free(((csv_line *)line)->text);
}

results *results_new(const axes *grid)
{
    results *r = g_new(results, 1);
    *r = (results){grid, json_object(), g_array_new(FALSE, FALSE, sizeof(csv_line))};
    g_array_set_clear_func(r->lines, line_clear);
    return r;
}

void results_free(results *r)
{
    json_decref(r->columns);
    g_array_unref(r->lines);
    g_free(r);
}

/* Nested fields get dotted names. A swept key stands once, in its own column. */
// NOLINTNEXTLINE(misc-no-recursion): a report is three levels deep
static void flatten(results *r, json_t *cells, const char *prefix, json_t *object)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        g_autofree char *name = g_strconcat(prefix, key, json_is_object(value) ? "." : "", NULL);
        if (json_is_object(value)) {
            flatten(r, cells, name, value);
        } else if (!settings_find(r->grid->config, "sweep", name)) {
            json_object_set(cells, name, value);
            json_object_set_new(r->columns, name, json_null());
        }
    }
}

static void append_number(GString *csv, const json_t *value)
{
    char text[64];
    if (value && !json_is_null(value))
        g_string_append_len(
            csv, text,
            (gssize)json_dumpb(value, text, sizeof text, JSON_ENCODE_ANY | REPORT_JSON_FLAGS));
}

static void append_value(GString *csv, const json_t *value)
{
    if (json_is_string(value)) {
        csv_append_text(csv, json_string_value(value));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            g_string_append(csv, i > 0 ? " " : "");
            append_number(csv, json_array_get(value, i));
        }
    } else {
        append_number(csv, value);
    }
}

void results_add(results *r, size_t point_number, const json_t *row)
{
    GString *csv = g_string_new(NULL);
    for (size_t i = 0; i < r->grid->list->len; i++) {
        csv_append_text(csv, axis_value(axes_at(r->grid, i), point_number));
        g_string_append_c(csv, ',');
    }
    append_value(csv, json_object_get(row, "status"));
    g_autoptr(json_t) cells = json_object();
    flatten(r, cells, "", json_object_get(row, "report"));
    for (void *column = json_object_iter(r->columns); column;
         column = json_object_iter_next(r->columns, column)) {
        g_string_append_c(csv, ',');
        append_value(csv, json_object_get(cells, json_object_iter_key(column)));
    }
    csv_line line = {g_string_free(csv, FALSE), json_object_size(r->columns)};
    g_array_append_val(r->lines, line);
}

bool results_write(const results *r, const char *path, error *err)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    for (size_t i = 0; i < r->grid->list->len; i++) {
        csv_append_text(csv, axes_at(r->grid, i)->entry->key);
        g_string_append_c(csv, ',');
    }
    g_string_append(csv, "status");
    for (void *column = json_object_iter(r->columns); column;
         column = json_object_iter_next(r->columns, column)) {
        g_string_append_c(csv, ',');
        csv_append_text(csv, json_object_iter_key(column));
    }
    g_string_append_c(csv, '\n');
    for (size_t i = 0; i < r->lines->len; i++) {
        const csv_line *line = &g_array_index(r->lines, csv_line, i);
        g_string_append(csv, line->text);
        for (size_t field = line->fields; field < json_object_size(r->columns); field++)
            g_string_append_c(csv, ',');
        g_string_append_c(csv, '\n');
    }
    return file_write(path, csv->str, csv->len, err);
}
