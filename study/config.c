#include "study/config.h"

#include "base/params.h"
#include "models/machine.h"

#define SWEEP_PREFIX "sweep."

bool config_set(settings *config, const char *name, const char *value, origin where, error *err)
{
    static const char *const sections[] = {"machine", "workload", NULL};
    const char *dot = strchr(name, '.');
    if (!dot) {
        bool of_machine = param_find(all_machine_params(), name) || strcmp(name, "model") == 0;
        return fail_at(err, where, "`%s` has no section\nwrite `%s.%s`", name,
                       of_machine ? "machine" : "workload", name);
    }
    g_autofree char *section = g_ascii_strdown(name, dot - name);
    if (!g_strv_contains(sections, section)) {
        fail_at(err, where, "unknown section `%s` in `%s`", section, name);
        return error_suggest(err, section, sections, "keys start with `machine.` or `workload.`");
    }
    settings_set(config, section, dot + 1, value, where);
    return true;
}

bool config_override(settings *config, char *const *overrides, error *err)
{
    origin where = {"--set", 0};
    for (; overrides && *overrides; overrides++) {
        g_auto(GStrv) sides = g_strsplit(*overrides, "=", 2);
        if (g_strv_length(sides) != 2)
            return fail_at(err, where, "`%s` has no value\nwrite it like `workload.tile=4x8x64`",
                           *overrides);
        const char *name = g_strstrip(sides[0]);
        const char *value = g_strstrip(sides[1]);
        if (g_ascii_strncasecmp(name, SWEEP_PREFIX, strlen(SWEEP_PREFIX)) == 0)
            settings_set(config, "sweep", name + strlen(SWEEP_PREFIX), value, where);
        else if (config_set(config, name, value, where, err))
            settings_remove(config, "sweep", name);
        else
            return false;
    }
    return true;
}

settings *config_load(const char *path, char *const *overrides, error *err)
{
    g_autoptr(settings) config =
        settings_read(path, (const char *const[]){"workload", "machine", "sweep", NULL}, err);
    return config && config_override(config, overrides, err) ? g_steal_pointer(&config) : NULL;
}

bool machine_named(const char *model, char *const *overrides, machine *out, error *err)
{
    origin command_line = {"swsim", 0};
    g_autoptr(settings) config = settings_new(command_line);
    settings_set(config, "machine", "model", model, command_line);
    return config_override(config, overrides, err) && machine_resolve(config, out, err);
}
