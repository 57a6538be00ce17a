#include "base/progress.h"
#include "cli/command.h"
#include "plots/figure.h"
#include "study/config.h"
#include "study/watcher.h"

static bool read_limits(watch_options *watch, const char *cores, const char *window,
                        const machine *m, error *err)
{
    if ((cores || window) && !watch->trace && !watch->plot)
        return fail(err, STATUS_BAD_INPUT,
                    "--cores and --window limit a timeline\n"
                    "add --trace or --plot; to run on fewer cores, use --set machine.cores=N");
    return (!cores || watch_cores(watch, cores, m, err)) &&
           (!window || watch_window(watch, window, err));
}

static bool check_files(const watch_options *watch, const point *p, error *err)
{
    const char *const paths[] = {watch->trace, watch->record, watch->plot};
    return check_outputs(p, paths, G_N_ELEMENTS(paths), err) &&
           (!watch->plot || figure_check_path(watch->plot, err));
}

int run_command(const command *self, char **arguments)
{
    error err;
    g_autofree char *trace = NULL;
    g_autofree char *plot = NULL;
    g_autofree char *record = NULL;
    g_autofree char *cores = NULL;
    g_autofree char *window = NULL;
    GOptionEntry own[] = {
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace, "Write a timeline for Perfetto",
         "OUT.json.gz"},
        {"plot", 0, 0, G_OPTION_ARG_FILENAME, &plot, "Draw the timeline's start", "OUT.png"},
        {"cores", 0, 0, G_OPTION_ARG_FILENAME, &cores, "Limit the timeline to some cores",
         "0..7,63"},
        {"window", 0, 0, G_OPTION_ARG_FILENAME, &window, "Limit it to a span of time", "1ms..2ms"},
        {"record", 0, 0, G_OPTION_ARG_FILENAME, &record,
         "Write the operations, for kind = replay; implies --exact", "OUT.gz"},
        {0}};
    g_auto(invocation) call = {0};
    if (!parse_invocation(self, arguments, TAKES_SET | TAKES_RUN_OPTIONS | TAKES_JSON, own, 1, 1,
                          &call, &err))
        return error_print(&err);
    g_autoptr(settings) config = config_load(call.operands[0], call.overrides, &err);
    g_autoptr(point) p = config ? point_new(config, &err) : NULL;
    watch_options watch = {.trace = trace, .plot = plot, .record = record};
    if (!p || !read_limits(&watch, cores, window, &p->machine, &err) ||
        !check_files(&watch, p, &err))
        return error_print(&err);
    progress_enable();
    call.run.outputs = true;
    call.run.exact = call.run.exact || record;
    call.run.watch = trace || plot || record ? &watch : NULL;
    g_autoptr(json_t) report = simulate_report(p, call.run, &err);
    clear_progress();
    if (!report) {
        watch_sweep_up(&watch);
        return error_print(&err);
    }
    if (call.json)
        print_json(report);
    else
        print_report(p, report);
    return STATUS_OK;
}
