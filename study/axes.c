#include "study/axes.h"

#include "study/config.h"
#include "study/values.h"

static void axis_clear(void *axis)
{
    g_ptr_array_unref(((sweep_axis *)axis)->values);
}

static bool add_axis(axes *grid, const setting *entry, error *err)
{
    sweep_axis axis = {entry, values_expand(entry->value, err), 1};
    if (!axis.values)
        return fail_at(err, entry->where, "%s: %s", entry->key, err->text);
    for (size_t i = 0; i < grid->list->len; i++)
        g_array_index(grid->list, sweep_axis, i).stride *= axis.values->len;
    g_array_append_val(grid->list, axis);
    grid->points *= axis.values->len;
    return grid->points <= MOST_SWEEP_POINTS ||
           fail_at(err, entry->where,
                   "this key takes the sweep to %zu points, past the limit of %d\n"
                   "sweep fewer values or fewer keys",
                   grid->points, MOST_SWEEP_POINTS);
}

axes *axes_new(const settings *config, error *err)
{
    g_autoptr(axes) grid = g_new(axes, 1);
    *grid = (axes){config, g_array_new(FALSE, FALSE, sizeof(sweep_axis)), 1};
    g_array_set_clear_func(grid->list, axis_clear);
    for (size_t i = 0; i < config->entries->len; i++) {
        const setting *entry = settings_at(config, i);
        if (strcmp(entry->section, "sweep") == 0 && !add_axis(grid, entry, err))
            return NULL;
    }
    if (grid->list->len > 0)
        return g_steal_pointer(&grid);
    fail_at(err, config->source,
            "nothing to sweep\nadd a [sweep] section with a line like `machine.cores = 1..64*2`");
    return NULL;
}

void axes_free(axes *grid)
{
    g_array_unref(grid->list);
    g_free(grid);
}

point *axes_point(const axes *grid, size_t point_number, error *err)
{
    g_autoptr(settings) config = settings_copy(grid->config);
    for (size_t i = 0; i < grid->list->len; i++) {
        const sweep_axis *axis = axes_at(grid, i);
        if (!config_set(config, axis->entry->key, axis_value(axis, point_number),
                        axis->entry->where, err))
            return NULL;
    }
    return point_new(config, err);
}
