/* A user's .cfg file, with the command line's overrides. */
#ifndef STUDY_CONFIG_H
#define STUDY_CONFIG_H

#include "models/machine.h"

/* `overrides` is a NULL-terminated list of section.key=value, or NULL. Overriding a key also
 * takes it out of the sweep. */
settings *config_load(const char *path, char *const *overrides, error *err);

bool config_override(settings *config, char *const *overrides, error *err);

/* Sets "machine.cores" or "workload.tile". */
bool config_set(settings *config, const char *name, const char *value, origin where, error *err);

/* A preset or a machine file, named on the command line. */
bool machine_named(const char *model, char *const *overrides, machine *out, error *err);

#endif
