#include "base/files.h"
#include "cli/command.h"
#include "study/config.h"

static bool list_workloads(error *err)
{
    puts("Workloads");
    g_auto(GStrv) names = plugin_builtin_names();
    for (char **name = names; *name; name++) {
        const plugin *found = plugin_load_builtin(*name, err);
        if (!found)
            return false;
        printf("  %-12s%s\n", *name, found->workload->summary);
    }
    return true;
}

static bool list_machines(char *const *overrides, error *err)
{
    puts("\nMachines");
    g_auto(GStrv) names = shipped_names("machines", ".cfg");
    for (char **name = names; *name; name++) {
        machine m;
        if (!machine_named(*name, overrides, &m, err))
            return false;
        printf("  %-12s%u groups of %u cores at %g GHz, with %s of LDM each\n", *name,
               (unsigned)m.chip_groups, (unsigned)m.cores, m.worker.clock / 1e9,
               sw_format_bytes(m.ldm).text);
    }
    return true;
}

int list_command(const command *self, char **arguments)
{
    error err;
    g_auto(invocation) call = {0};
    if (!parse_invocation(self, arguments, TAKES_SET, NULL, 0, 0, &call, &err) ||
        !list_workloads(&err) || !list_machines(call.overrides, &err))
        return error_print(&err);
    puts("\n`swsim help NAME` shows the keys of each.");
    return STATUS_OK;
}
