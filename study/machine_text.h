/* Edits a machine file as text, so that its layout and its sources survive a calibration. */
#ifndef STUDY_MACHINE_TEXT_H
#define STUDY_MACHINE_TEXT_H

#include "base/error.h"

#include <glib.h>

#define FITTED_FROM "fitted from "

/* The file's lines, without its [validation] section. */
GPtrArray *machine_text_read(const char *path, error *err);

/* The comment on the key's line, or "". Free with g_free. */
char *machine_text_comment(const GPtrArray *lines, const char *key);

void machine_text_set(GPtrArray *lines, const char *key, const char *value, const char *comment);

/* Free with g_free. */
char *machine_text_join(const GPtrArray *lines, const char *validation);

#endif
