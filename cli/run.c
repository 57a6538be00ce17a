#include "cli/command.h"
#include "study/config.h"
#include "study/pool.h"

int run_command(const command *self, char **arguments)
{
    error err;
    g_auto(invocation) call = {0};
    if (!parse_invocation(self, arguments, TAKES_SET | TAKES_RUN_OPTIONS | TAKES_JSON, NULL, 1, 1,
                          &call, &err))
        return error_print(&err);
    g_autoptr(settings) config = config_load(call.operands[0], call.overrides, &err);
    g_autoptr(point) p = config ? point_new(config, &err) : NULL;
    if (!p)
        return error_print(&err);
    g_autofree outcome *out = simulate_apart(p, call.run);
    if (out->err.status != STATUS_OK)
        return error_print(&out->err);
    g_autoptr(json_t) report = report_new(p, out);
    if (call.json)
        print_json(report);
    else
        print_report(p, report);
    return STATUS_OK;
}
