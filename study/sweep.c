#include "study/sweep.h"

#include "study/child.h"
#include "study/inputs.h"
#include "study/journal.h"
#include "study/lanes.h"
#include "study/pool.h"
#include "study/results.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/mman.h>

typedef struct sweep {
    const axes *grid;
    const sweep_options *options;
    point_id *ids; /* empty for a point whose settings contradict each other */
    journal *journal;
    GArray *pending;     /* the numbers of the points to simulate */
    atomic_size_t *done; /* shared with the lanes */
    size_t total;
    error *err;
} sweep;

/* Resolving every point first finds a bad value before any time is spent. */
static bool identify_points(sweep *s)
{
    for (size_t i = 0; i < s->grid->points; i++) {
        g_autoptr(point) p = axes_point(s->grid, i, s->err);
        if (p)
            s->ids[i] = point_identify(p, s->options->run);
        else if (s->err->key[0] == '\0')
            return false;
    }
    s->err->status = STATUS_OK;
    return true;
}

static status exit_of(const json_t *row)
{
    return (status)json_integer_value(json_object_get(row, "exit"));
}

/* A point that failed may have been unlucky, so it gets another try. */
static bool needs_running(const sweep *s, size_t number)
{
    if (s->ids[number].hex[0] == '\0')
        return false;
    g_autoptr(json_t) row = journal_find(s->journal, &s->ids[number]);
    return !row || (exit_of(row) != STATUS_OK && exit_of(row) != STATUS_BAD_INPUT);
}

static bool run_point(void *context, size_t turn, error *err)
{
    const sweep *s = context;
    size_t number = g_array_index(s->pending, size_t, turn);
    g_autoptr(point) p = axes_point(s->grid, number, err);
    if (!p)
        return false;
    g_autofree outcome *out = simulate_apart(p, s->options->run);
    g_autoptr(json_t) row = row_of_outcome(p, out);
    if (!journal_save(s->journal, &s->ids[number], row, err))
        return false;
    s->options->progress(++*s->done, s->total);
    return true;
}

/* The lanes then share one copy of the input files. A fault in them shows in the rows. */
static void prepare_first(const sweep *s)
{
    error ignored;
    const void *data = NULL;
    g_autoptr(point) p = axes_point(s->grid, g_array_index(s->pending, size_t, 0), &ignored);
    if (p)
        inputs_prepare(p, &data, &ignored);
}

static bool run_points(sweep *s)
{
    for (size_t i = s->options->task; i < s->grid->points; i += s->options->tasks, s->total++)
        if (needs_running(s, i))
            g_array_append_val(s->pending, i);
    s->options->progress(s->total - s->pending->len, s->total);
    if (s->pending->len == 0)
        return true;
    prepare_first(s);
    s->done = child_shared_memory(sizeof *s->done);
    *s->done = s->total - s->pending->len;
    bool ran = lanes_run(s->options->jobs, s->pending->len, run_point, s, s->err);
    munmap(s->done, sizeof *s->done);
    return ran;
}

static json_t *row_of_point(const sweep *s, size_t number)
{
    if (s->ids[number].hex[0] != '\0')
        return journal_find(s->journal, &s->ids[number]);
    error contradiction;
    g_autoptr(point) none = axes_point(s->grid, number, &contradiction);
    return none ? NULL : row_of_error(&contradiction);
}

static bool is_faster(const json_t *a, const json_t *b)
{
    double ratio = report_number(a, "gflops") / report_number(b, "gflops");
    return isnan(ratio) ? report_number(a, "time_s") < report_number(b, "time_s") : ratio > 1;
}

static void keep(json_t **slot, json_t *value)
{
    json_decref(*slot);
    *slot = json_incref(value);
}

static void summarise(sweep_summary *summary, size_t number, json_t *row)
{
    json_t *report = json_object_get(row, "report");
    if (!report) {
        bool failed = exit_of(row) != STATUS_BAD_INPUT;
        if (!summary->first_problem || (failed && summary->failed == 0)) {
            keep(&summary->first_problem, row);
            summary->problem_point = number;
        }
        ++*(failed ? &summary->failed : &summary->skipped);
        return;
    }
    if (summary->best)
        summary->flat = (summary->flat || summary->ok == 1) &&
                        report_number(report, "time_s") == report_number(summary->best, "time_s");
    if (!summary->best || is_faster(report, summary->best)) {
        keep(&summary->best, report);
        summary->best_point = number;
    }
    summary->ok++;
}

static bool collect_rows(const sweep *s, sweep_summary *summary)
{
    g_autoptr(results) csv = results_new(s->grid);
    for (size_t i = 0; i < s->grid->points; i++) {
        g_autoptr(json_t) row = row_of_point(s, i);
        if (row) {
            results_add(csv, i, row);
            summarise(summary, i, row);
        }
        summary->missing += !row;
    }
    g_autofree char *path = g_build_filename(s->options->folder, "results.csv", NULL);
    summary->left_to_others = summary->missing > 0 && s->options->tasks > 1;
    return summary->left_to_others || results_write(csv, path, s->err);
}

bool sweep_run(const axes *grid, const sweep_options *options, sweep_summary *summary, error *err)
{
    g_autofree point_id *ids = g_new0(point_id, grid->points);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(size_t));
    sweep s = {.grid = grid, .options = options, .ids = ids, .pending = pending, .err = err};
    if (!identify_points(&s))
        return false;
    s.journal = summary->journal = journal_open(options->folder, options->task, err);

    if (!s.journal || !run_points(&s))
        return false;
    /* The last task to finish reports. If there was nothing to do, the first one does. */
    summary->left_to_others = options->task > 0 && pending->len == 0;
    return summary->left_to_others || (journal_gather(s.journal, err) && collect_rows(&s, summary));
}

void sweep_summary_clear(sweep_summary *summary)
{
    g_clear_pointer(&summary->journal, journal_free);
    json_decref(summary->best);
    json_decref(summary->first_problem);
}
