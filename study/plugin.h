/* Finds and loads workload plugins. They stay loaded for the life of the process. */
#ifndef STUDY_PLUGIN_H
#define STUDY_PLUGIN_H

#include "base/settings.h"

typedef struct plugin {
    const sw_workload *workload;
    char *path;
    uint32_t architectures;
} plugin;

/* `kind` names a built-in, or the path of a shared object. */
const plugin *plugin_load(const setting *kind, error *err);
const plugin *plugin_load_builtin(const char *name, error *err);

bool plugin_is_path(const char *kind);

/* Free with g_strfreev. */
char **plugin_builtin_names(void);

#endif
