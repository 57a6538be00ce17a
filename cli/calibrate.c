#include "base/files.h"
#include "cli/command.h"
#include "study/calibration.h"

static void report_round(int round, double mean_error)
{
    fprintf(stderr, "Round %d: mean error %.2f%% on the rows being fitted\n", round,
            100 * mean_error);
}

static void print_keys(const GArray *keys)
{
    for (size_t k = 0; k < keys->len; k++) {
        const fitted_key *key = &g_array_index(keys, fitted_key, k);
        printf("  %-24s%s%s\n", key->param->name, fitted_text(key->param, key->value).text,
               key->matters ? "" : "  (unchanged: no row depends on it)");
    }
}

int calibrate_command(const command *self, char **arguments)
{
    error err;
    g_autofree char *path = NULL;
    g_autofree char *key_names = NULL;
    gboolean restart = FALSE;
    GOptionEntry own[] = {{"restart", 0, 0, G_OPTION_ARG_NONE, &restart,
                           "Start from the values in the comments, as the last fit did", NULL},
                          {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
                           "Write the machine file here (default: standard output)", "FILE.cfg"},
                          {"fit", 0, 0, G_OPTION_ARG_FILENAME, &key_names,
                           "The keys to fit (default: those marked as fitted)", "KEY,KEY"},
                          {0}};
    g_auto(invocation) call = {0};
    if (!parse_invocation(self, arguments, TAKES_SET | TAKES_JOBS, own, 1, -1, &call, &err) ||
        (path && !check_destination(path, call.operands, &err)))
        return error_print(&err);
    g_autoptr(GPtrArray) tables = measurements_read_all(call.operands, call.overrides, &err);
    g_auto(calibration) result = {0};
    calibration_options options = {key_names, restart, call.jobs, report_round};
    if (!tables || !calibrate(tables, &options, &result, &err))
        return error_print(&err);
    /* A fit takes long, so one that cannot be saved is printed. */
    if (!path || !file_write(path, result.text, strlen(result.text), &err)) {
        fputs(result.text, stdout);
        return path ? error_print(&err) : STATUS_OK;
    }
    printf("Wrote %s\n", path);
    print_keys(result.keys);
    putchar('\n');
    print_accuracy(tables);
    return STATUS_OK;
}
