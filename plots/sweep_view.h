/* A sweep's results.csv, as the figures need it. */
#ifndef PLOTS_SWEEP_VIEW_H
#define PLOTS_SWEEP_VIEW_H

#include "base/table.h"

/* Something that varies in the sweep: a swept key, or a part of a swept size. */
typedef struct dimension {
    char *name;
    const char *key;   /* "workload.tile" */
    GPtrArray *labels; /* the distinct values, in order */
    GArray *numbers;   /* the same as doubles, ascending; NULL if they are not numbers */
    size_t *index;     /* of each row's value */
} dimension;

typedef struct sweep_view {
    table *table;
    char *title;
    GPtrArray *dimensions; /* at least one; the last suits the x axis best */
    GArray *ranking;       /* the rows that ran, as size_t, fastest first */
} sweep_view;

sweep_view *sweep_view_read(const char *path, error *err);
void sweep_view_free(sweep_view *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_view, sweep_view_free)

bool counts_cores(const dimension *d);

/* NaN for null. */
double view_field(const sweep_view *view, size_t row, const char *field);

static inline size_t view_ranked(const sweep_view *view, size_t place)
{
    return g_array_index(view->ranking, size_t, place);
}

static inline const dimension *view_dimension(const sweep_view *view, size_t index)
{
    return view->dimensions->pdata[index];
}

/* The row's values in the first `count` dimensions. Free with g_free. */
char *view_values(const sweep_view *view, size_t row, size_t count);

/* The row's swept values as they were written, and their keys. Free with g_free. */
char *view_label(const sweep_view *view, size_t row);
char *view_keys(const sweep_view *view);

/* What the ranking goes by: the time, for each flop where there are any. */
double view_cost(const sweep_view *view, size_t row);
bool view_flops_vary(const sweep_view *view);

/* Those dimensions' names. Free with g_free. */
char *view_names(const sweep_view *view, size_t count);

#endif
