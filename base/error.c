#include "base/error.h"

#include <glib.h>
#include <stdio.h>

bool fail_va(error *err, status code, const char *format, va_list arguments)
{
    /* Formatted first, since an argument may point into the error that it replaces. */
    error fresh = {.status = code};
    g_vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    *err = fresh;
    return false;
}

bool fail(error *err, status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_va(err, code, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_at(error *err, origin where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_va(err, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    return error_locate(err, where);
}

bool fail_on_key(error *err, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_va(err, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    g_strlcpy(err->key, key, sizeof err->key);
    return false;
}

bool error_locate(error *err, origin where)
{
    if (where.line > 0)
        g_snprintf(err->place, sizeof err->place, "%s:%d", where.file, where.line);
    else
        g_strlcpy(err->place, where.file, sizeof err->place);
    return false;
}

bool error_add_line(error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strlcat(err->text, "\n", sizeof err->text);
    g_strlcat(err->text, line, sizeof err->text);
    return false;
}

enum {
    LONGEST_NAME = 64
};

/* Edits, with a swap of neighbours counted as one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_NAME);
    size_t columns = strnlen(b, LONGEST_NAME);
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

bool error_suggest(error *err, const char *given, const char *const *names, const char *otherwise)
{
    g_autofree char *lower = g_ascii_strdown(given, -1);
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (; *names; names++) {
        size_t distance = edit_distance(lower, *names);
        bool near = distance <= 1 + strlen(lower) / 3 || strstr(lower, *names) ||
                    (strlen(lower) > 2 && strstr(*names, lower));
        if (near && distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest ? error_add_line(err, "did you mean `%s`?", nearest)
                   : error_add_line(err, "%s", otherwise);
}

int error_print(const error *err)
{
    g_auto(GStrv) lines = g_strsplit(err->text, "\n", -1);
    g_autofree char *indented = g_strjoinv("\n  ", lines);
    fprintf(stderr, "%s: %s\n", err->place[0] ? err->place : "swsim", indented);
    return (int)err->status;
}
