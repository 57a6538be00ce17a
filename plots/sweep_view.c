#include "plots/sweep_view.h"

#include "base/units.h"

#include <math.h>

static void dimension_free(void *pointer)
{
    dimension *d = pointer;
    g_free(d->name);
    g_ptr_array_unref(d->labels);
    if (d->numbers)
        g_array_unref(d->numbers);
    g_free(d->index);
    g_free(d);
}

static double label_number(const char *label)
{
    double value = NAN;
    for (sw_param_type type = 0; type_is_numeric(type); type++)
        if (sw_parse_number(type, label, &value))
            return value;
    return NAN;
}

static int compare_labels(const void *a, const void *b)
{
    double difference = label_number(*(char *const *)a) - label_number(*(char *const *)b);
    return (difference > 0) - (difference < 0);
}

/* Takes over `name`. `values` has one for each row. */
static dimension *dimension_new(char *name, const char *key, const GPtrArray *values)
{
    dimension *d = g_new(dimension, 1);
    *d = (dimension){name, key, g_ptr_array_new_with_free_func(g_free), NULL,
                     g_new(size_t, values->len)};
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    bool numeric = true;
    for (size_t row = 0; row < values->len; row++) {
        if (!g_hash_table_add(places, values->pdata[row]))
            continue;
        g_ptr_array_add(d->labels, g_strdup(values->pdata[row]));
        numeric = numeric && !isnan(label_number(values->pdata[row]));
    }
    if (numeric) {
        g_ptr_array_sort(d->labels, compare_labels);
        d->numbers = g_array_new(FALSE, FALSE, sizeof(double));
    }
    for (size_t i = 0; i < d->labels->len; i++) {
        g_hash_table_insert(places, d->labels->pdata[i], &d->labels->pdata[i]);
        double number = label_number(d->labels->pdata[i]);
        if (numeric)
            g_array_append_val(d->numbers, number);
    }
    for (size_t row = 0; row < values->len; row++)
        d->index[row] =
            (size_t)((void **)g_hash_table_lookup(places, values->pdata[row]) - d->labels->pdata);
    return d;
}

bool counts_cores(const dimension *d)
{
    return strcmp(d->key, "machine.cores") == 0 || strcmp(d->key, "machine.groups") == 0;
}

static int suitability_for_x(const dimension *d)
{
    return !d->numbers || d->labels->len < 3 ? 0 : counts_cores(d) ? 2 : 1;
}

static int compare_suitability(const void *a, const void *b)
{
    return suitability_for_x(*(dimension *const *)a) - suitability_for_x(*(dimension *const *)b);
}

/* The last axis along which the sizes differ, or -1 if they are not all sizes of one rank. */
static int last_varying_axis(const dimension *d)
{
    sw_extents first = {0};
    int last = -1;
    for (size_t i = 0; i < d->labels->len; i++) {
        sw_extents sizes;
        error ignored;
        if (!extents_parse(d->labels->pdata[i], &sizes, &ignored) ||
            (i > 0 && sizes.rank != first.rank))
            return -1;
        first = i == 0 ? sizes : first;
        for (int axis = last + 1; axis < (int)sizes.rank; axis++)
            last = sizes.size[axis] != first.size[axis] ? axis : last;
    }
    return last;
}

/* A sweep over sizes like 4x8x64 reads best with one of them as a dimension of its own. */
static bool split_sizes(sweep_view *view, guint position)
{
    const dimension *whole = view_dimension(view, position);
    int axis = last_varying_axis(whole);
    if (axis < 0)
        return false;
    g_autoptr(GPtrArray) heads = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tails = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < view->table->rows->len; row++) {
        sw_extents sizes;
        error ignored;
        extents_parse(whole->labels->pdata[whole->index[row]], &sizes, &ignored);
        g_auto(GStrv) parts = g_strsplit(sw_format_extents(&sizes).text, "x", -1);
        g_ptr_array_add(tails, parts[axis]);
        parts[axis] = g_strdup("N");
        g_ptr_array_add(heads, g_strjoinv("x", parts));
    }
    dimension *head = dimension_new(g_strdup(whole->name), whole->key, heads);
    dimension *tail = dimension_new(g_strdup_printf("N in the %s", whole->name), whole->key, tails);
    /* Not if the sizes change together, as in 8x8, 16x16. */
    bool is_grid = whole->labels->len > head->labels->len;
    if (!is_grid) {
        dimension_free(head);
        dimension_free(tail);
        return false;
    }
    dimension_free(view->dimensions->pdata[position]);
    view->dimensions->pdata[position] = head;
    g_ptr_array_add(view->dimensions, tail);
    return true;
}

static void find_dimensions(sweep_view *view, int swept_columns)
{
    const table *t = view->table;
    for (int column = 0; column < swept_columns; column++) {
        g_autoptr(GPtrArray) values = g_ptr_array_new();
        for (size_t row = 0; row < t->rows->len; row++)
            g_ptr_array_add(values, (void *)table_cell(t, row, column));
        const char *key = table_column_name(t, column);
        const char *dot = strchr(key, '.');
        g_ptr_array_add(view->dimensions,
                        dimension_new(g_strdup(dot ? dot + 1 : key), key, values));
    }
    for (guint i = view->dimensions->len; i-- > 0 && view->dimensions->len > 1;)
        if (view_dimension(view, i)->labels->len == 1)
            g_ptr_array_remove_index(view->dimensions, i);
    g_ptr_array_sort(view->dimensions, compare_suitability);
    guint count = view->dimensions->len;
    if (suitability_for_x(view_dimension(view, count - 1)) == 0)
        for (guint i = 0; i < count && !split_sizes(view, i);)
            i++;
}

double view_field(const sweep_view *view, size_t row, const char *field)
{
    return table_number(view->table, row, table_column(view->table, field));
}

static int compare_costs(const void *a, const void *b, void *costs)
{
    double difference =
        ((double *)costs)[*(const size_t *)a] - ((double *)costs)[*(const size_t *)b];
    return (difference > 0) - (difference < 0);
}

double view_cost(const sweep_view *view, size_t row)
{
    double flops = view_field(view, row, "flops");
    return view_field(view, row, "time_s") / (flops > 0 ? flops : 1);
}

static void rank_rows(sweep_view *view)
{
    g_autofree double *costs = g_new(double, view->table->rows->len);
    for (size_t row = 0; row < view->table->rows->len; row++) {
        costs[row] = view_cost(view, row);
        if (costs[row] > 0)
            g_array_append_val(view->ranking, row);
    }
    g_array_sort_with_data(view->ranking, compare_costs, costs);
}

/* The text of a column if every row that ran has the same, or else NULL. */
static const char *common_text(const sweep_view *view, const char *name)
{
    int column = table_column(view->table, name);
    const char *text = table_cell(view->table, view_ranked(view, 0), column);
    for (size_t i = 1; i < view->ranking->len; i++)
        if (strcmp(text, table_cell(view->table, view_ranked(view, i), column)) != 0)
            return NULL;
    return *text ? text : NULL;
}

bool view_flops_vary(const sweep_view *view)
{
    return view_field(view, view_ranked(view, 0), "flops") > 0 && !common_text(view, "flops");
}

static char *make_title(const sweep_view *view)
{
    const char *what = common_text(view, "description");
    const char *model = common_text(view, "config.machine.model");
    what = what ? what : common_text(view, "config.workload.kind");
    return g_strconcat(what ? what : "Sweep", model ? ", on " : NULL, model, NULL);
}

sweep_view *sweep_view_read(const char *path, error *err)
{
    table *t = table_read(path, "status", err);
    if (!t)
        return NULL;
    g_autoptr(sweep_view) view = g_new(sweep_view, 1);
    *view = (sweep_view){t, NULL, g_ptr_array_new_with_free_func(dimension_free),
                         g_array_new(FALSE, FALSE, sizeof(size_t))};
    rank_rows(view);
    if (view->ranking->len == 0 || table_column(t, "status") == 0) {
        fail_at(err, (origin){path, 0},
                "nothing to draw\nit needs a swept key before `status`, and a row with a `time_s`");
        return NULL;
    }
    find_dimensions(view, table_column(t, "status"));
    view->title = make_title(view);
    return g_steal_pointer(&view);
}

void sweep_view_free(sweep_view *view)
{
    g_ptr_array_unref(view->dimensions);
    g_array_unref(view->ranking);
    g_free(view->title);
    table_free(view->table);
    g_free(view);
}

char *view_values(const sweep_view *view, size_t row, size_t count)
{
    GString *label = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const dimension *d = view_dimension(view, i);
        g_string_append_printf(label, "%s%.40s", i ? ", " : "",
                               (const char *)d->labels->pdata[d->index[row]]);
    }
    return g_string_free(label, FALSE);
}

char *view_names(const sweep_view *view, size_t count)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", view_dimension(view, i)->name);
    return g_string_free(names, FALSE);
}

static char *join_swept(const sweep_view *view, const GPtrArray *cells, bool without_section)
{
    GString *text = g_string_new(NULL);
    for (int column = 0; column < table_column(view->table, "status"); column++) {
        const char *cell = cells->pdata[column];
        const char *dot = without_section ? strchr(cell, '.') : NULL;
        g_string_append_printf(text, "%s%.40s", column ? ", " : "", dot ? dot + 1 : cell);
    }
    return g_string_free(text, FALSE);
}

char *view_label(const sweep_view *view, size_t row)
{
    return join_swept(view, view->table->rows->pdata[row], false);
}

char *view_keys(const sweep_view *view)
{
    return join_swept(view, view->table->header, true);
}
