/* The points of a [sweep] section: every combination of its keys' values. */
#ifndef STUDY_AXES_H
#define STUDY_AXES_H

#include "study/point.h"

typedef struct sweep_axis {
    const setting *entry; /* its key is the swept setting's name */
    GPtrArray *values;
    size_t stride; /* points between one value and the next; the last axis changes fastest */
} sweep_axis;

typedef struct axes {
    const settings *config;
    GArray *list;
    size_t points;
} axes;

axes *axes_new(const settings *config, error *err);
void axes_free(axes *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(axes, axes_free)

static inline const sweep_axis *axes_at(const axes *grid, size_t index)
{
    return &g_array_index(grid->list, sweep_axis, index);
}

static inline const char *axis_value(const sweep_axis *axis, size_t point_number)
{
    return axis->values->pdata[point_number / axis->stride % axis->values->len];
}

point *axes_point(const axes *grid, size_t point_number, error *err);

#endif
