#include "study/machine_text.h"

#include "base/files.h"

enum {
    LARGEST_FILE = 1 << 20,
    COMMENT_COLUMN = 36
};

static bool line_matches(const char *line, const char *pattern)
{
    return g_regex_match_simple(pattern, line, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

GPtrArray *machine_text_read(const char *path, error *err)
{
    g_autofree char *text = file_read_text(path, LARGEST_FILE, err);
    if (!text)
        return NULL;
    g_auto(GStrv) all = g_strsplit(text, "\n", -1);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    bool in_validation = false;
    for (char **line = all; *line; line++) {
        if (line_matches(*line, "^\\s*\\["))
            in_validation = line_matches(*line, "^\\s*\\[\\s*validation");
        if (!in_validation)
            g_ptr_array_add(lines, g_strdup(*line));
    }
    while (lines->len > 0 && *(char *)lines->pdata[lines->len - 1] == '\0')
        g_ptr_array_remove_index(lines, lines->len - 1);
    return lines;
}

/* lines->len if the key has none. */
static guint find_line(const GPtrArray *lines, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("^[\\s\\xC2\\xA0]*%s[\\s\\xC2\\xA0]*[=:]", key);
    guint i = 0;
    while (i < lines->len && !line_matches(lines->pdata[i], pattern))
        i++;
    return i;
}

char *machine_text_comment(const GPtrArray *lines, const char *key)
{
    guint i = find_line(lines, key);
    const char *comment = i < lines->len ? strpbrk(lines->pdata[i], "#;") : NULL;
    return g_strstrip(g_strdup(comment ? comment + 1 : ""));
}

void machine_text_set(GPtrArray *lines, const char *key, const char *value, const char *comment)
{
    guint i = find_line(lines, key);
    g_autofree char *assignment = g_strdup_printf("%s = %s", key, value);
    if (i < lines->len)
        g_ptr_array_remove_index(lines, i);
    g_ptr_array_insert(lines, (gint)i,
                       g_strdup_printf("%-*s # %s", COMMENT_COLUMN - 1, assignment, comment));
}

char *machine_text_join(const GPtrArray *lines, const char *validation)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)lines->pdata[i]);
    g_string_append_printf(text, "\n%s", validation);
    return g_string_free(text, FALSE);
}
