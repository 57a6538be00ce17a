#include "study/explain.h"
#include "cli/command.h"
#include "plots/ladder.h"
#include "study/config.h"

#include <math.h>

enum {
    BAR_WIDTH = 26
};

static void print_traffic(const json_t *report)
{
    double moved = report_number(report, "line_bytes");
    double payload = report_number(report, "memory_bytes");
    double needed = report_number(report, "needed_bytes");
    if (!(moved > 0))
        return;
    print_line("Traffic", "%s in whole lines", sw_format_bytes((uint64_t)moved).text);
    if (moved > payload)
        print_line("", "%s (%.0f%%) is the unused part of partial lines",
                   sw_format_bytes((uint64_t)fmax(moved - payload, 0)).text,
                   100 * fmax(1 - payload / moved, 0));
    if (!isnan(needed))
        print_line("", "%s (%.0f%%) is halos and other data fetched again",
                   sw_format_bytes((uint64_t)fmax(payload - needed, 0)).text,
                   100 * fmax(payload - needed, 0) / moved);
}

static void print_trials(const char *heading, const GPtrArray *trials, double time)
{
    if (trials->len > 0)
        printf("\n%-38s%10s%9s\n", heading, "time", "gain");
    for (size_t i = 0; i < trials->len; i++) {
        const trial *t = trials->pdata[i];
        printf("  %-36s%10s%8.2fx\n", t->label, format_seconds(trial_time(t)).text,
               time / trial_time(t));
    }
}

/* Against the host's code, or else the first step. */
static GArray *ladder_bars(const GPtrArray *ladder, const json_t *report)
{
    GArray *bars = g_array_new(FALSE, FALSE, sizeof(ladder_bar));
    double baseline = report_number(report, "host_time_s");
    if (ladder->len > 0 && !isnan(baseline))
        g_array_append_vals(bars, &(ladder_bar){"the serial code", 1}, 1);
    for (size_t i = 0; i < ladder->len; i++) {
        const trial *t = ladder->pdata[i];
        baseline = isnan(baseline) ? trial_time(t) : baseline;
        g_array_append_vals(bars, &(ladder_bar){t->label, baseline / trial_time(t)}, 1);
    }
    return bars;
}

static void print_ladder(const GArray *bars)
{
    double most = 0;
    for (size_t i = 0; i < bars->len; i++)
        most = fmax(most, g_array_index(bars, ladder_bar, i).speedup);
    if (bars->len > 0)
        printf("\n%-38s%10s\n", "The ladder of optimisations", "speedup");
    for (size_t i = 0; i < bars->len; i++) {
        ladder_bar step = g_array_index(bars, ladder_bar, i);
        g_autofree char *bar = g_strnfill((size_t)lround(step.speedup / most * BAR_WIDTH), '#');
        printf("  %-36s%9.*fx%s%s\n", step.label, step.speedup < 1 ? 3 : 1, step.speedup,
               *bar ? "  " : "", bar);
    }
}

static json_t *trials_json(const GPtrArray *trials, double time)
{
    json_t *list = json_array();
    for (size_t i = 0; i < trials->len; i++) {
        const trial *t = trials->pdata[i];
        json_array_append_new(
            list, json_pack("{sosfsfsO}", "change", json_text(t->label), "time_s", trial_time(t),
                            "gain", time / trial_time(t), "workload",
                            json_object_get(json_object_get(t->report, "config"), "workload")));
    }
    return list;
}

static void print_explanation(const point *p, json_t *report, const explanation *e,
                              const GArray *bars, bool as_json)
{
    double time = report_number(report, "time_s");
    if (as_json) {
        json_object_set_new(report, "options", trials_json(e->options, time));
        json_object_set_new(report, "hardware", trials_json(e->hardware, time));
        json_object_set_new(report, "ladder", trials_json(e->ladder, time));
        print_json(report);
        return;
    }
    print_heading(p, report);
    putchar('\n');
    print_line("Time", "%s", format_seconds(time).text);
    print_bottleneck(report);
    print_traffic(report);
    print_trials("With one option changed", e->options, time);
    print_trials("On a machine with", e->hardware, time);
    print_ladder(bars);
    putchar('\n');
    print_line("Accuracy", "%s", json_string_value(json_object_get(report, "validation")));
}

int explain_command(const command *self, char **arguments)
{
    error err;
    g_autofree char *picture = NULL;
    GOptionEntry own[] = {
        {"plot", 0, 0, G_OPTION_ARG_FILENAME, &picture, "Draw the ladder", "OUT.png"}, {0}};
    g_auto(invocation) call = {0};
    if (!parse_invocation(self, arguments, TAKES_SET | TAKES_JOBS | TAKES_JSON, own, 1, 1, &call,
                          &err) ||
        (picture && !check_picture(picture, &err)))
        return error_print(&err);
    g_autoptr(settings) config = config_load(call.operands[0], call.overrides, &err);
    g_autoptr(point) p = config ? point_new(config, &err) : NULL;
    g_autoptr(json_t) report = p ? simulate_report(p, call.run, &err) : NULL;
    g_auto(explanation) e = {0};
    if (!report || !explain(p, report, call.jobs, &e, &err))
        return error_print(&err);
    g_autoptr(GArray) bars = ladder_bars(e.ladder, report);
    print_explanation(p, report, &e, bars, call.json);
    if (!picture)
        return STATUS_OK;
    if (bars->len == 0) {
        fail(&err, STATUS_BAD_INPUT, "the workload %s has no ladder to draw\nleave out --plot",
             p->plugin->workload->name);
        return error_print(&err);
    }
    g_autofree char *title = g_strconcat(json_string_value(json_object_get(report, "description")),
                                         ", on ", p->machine.name, NULL);
    g_autoptr(figure) f = ladder_figure(title, (const ladder_bar *)bars->data, bars->len);
    return figure_save_as(f, picture, &err) ? STATUS_OK : error_print(&err);
}
