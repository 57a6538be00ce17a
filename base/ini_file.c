/* Reads a .cfg file with inih, adding the line numbers and the checks that it leaves out. */
#include "base/files.h"
#include "base/settings.h"

#include <ini.h>

enum {
    LARGEST_FILE = 1 << 20,
    MOST_SETTINGS = 1000
};

typedef struct parser {
    const char *cursor;
    origin where;
    const char *const *sections;
    char *section;
    settings *list;
    error *err;
} parser;

/* Cuts the line at a comment. Unlike inih's own rule, this needs no space before one, and
 * leaves quoted text alone. */
static void cut_comment(char *line)
{
    bool quoted = false;
    for (; *line && (quoted || !strchr("#;", *line)); line++)
        quoted ^= *line == '"';
    *line = '\0';
}

/* inih cuts long section names, ignores text after them and never reports an empty section. */
static bool enter_section(parser *p, const char *header)
{
    if (!g_str_has_suffix(header, "]"))
        return fail_at(p->err, p->where,
                       "`%s` is not a section header\n"
                       "write one like [%s], alone on its line",
                       header, p->sections[0]);
    g_free(p->section);
    p->section = g_strstrip(g_ascii_strdown(header + 1, (gssize)strlen(header) - 2));
    if (g_strv_contains(p->sections, p->section))
        return true;
    g_autofree char *names = g_strjoinv(", ", (char **)p->sections);
    g_autofree char *known = g_strconcat("the sections are ", names, NULL);
    fail_at(p->err, p->where, "unknown section [%s]", p->section);
    return error_suggest(p->err, p->section, p->sections, known);
}

static char *next_line(char *line, int capacity, void *stream)
{
    parser *p = stream;
    if (*p->cursor == '\0' || p->err->status != STATUS_OK)
        return NULL;
    size_t length = strcspn(p->cursor, "\n");
    /* Text pasted from a web page has no-break spaces. */
    g_autoptr(GString) text = g_string_new_len(p->cursor, (gssize)length);
    g_string_replace(text, "\u00A0", " ", 0);
    g_strlcpy(line, text->str, (gsize)capacity);
    p->cursor += length + (p->cursor[length] == '\n');
    p->where.line++;
    cut_comment(line);
    return g_strstrip(line)[0] != '[' || enter_section(p, line) ? line : NULL;
}

static char *unquote(const char *value)
{
    size_t length = strlen(value);
    bool quoted =
        length >= 2 && strchr("\"'", value[0]) && strchr(value + 1, value[0]) == value + length - 1;
    return quoted ? g_strndup(value + 1, length - 2) : g_strdup(value);
}

static int add_setting(void *user, const char *inih_section, const char *key, const char *value)
{
    (void)inih_section;
    parser *p = user;
    if (!p->section)
        return fail_at(p->err, p->where,
                       "`%s` comes before any section\n"
                       "put a header such as [%s] above it",
                       key, p->sections[0]);
    const setting *earlier = settings_find(p->list, p->section, key);
    if (earlier)
        return fail_at(p->err, p->where, "`%s` is set twice in [%s]\nremove this line or line %d",
                       earlier->key, p->section, earlier->where.line);
    if (p->list->entries->len == MOST_SETTINGS)
        return fail_at(p->err, p->where, "more than %d settings\nis this the right file?",
                       MOST_SETTINGS);
    g_autofree char *text = unquote(value);
    settings_set(p->list, p->section, key, text, p->where);
    return true;
}

settings *settings_read(const char *path, const char *const *sections, error *err)
{
    g_autofree char *text = file_read_text(path, LARGEST_FILE, err);
    if (!text)
        return NULL;
    ini_allow_multiline = false;
    ini_allow_inline_comments = false;
    ini_stop_on_first_error = true;
    ini_use_stack = false;
    ini_allow_realloc = false;
    ini_initial_alloc = ini_max_line = (int)strlen(text) + 8;

    g_autoptr(settings) list = settings_new((origin){path, 0});
    parser p = {text, list->source, sections, NULL, list, err};
    err->status = STATUS_OK;
    if (ini_parse_stream(next_line, &p, add_setting, &p) != 0 && err->status == STATUS_OK)
        fail_at(err, p.where,
                "this line is not a setting\n"
                "write `key = value`, or start a comment with #");
    g_free(p.section);
    return err->status == STATUS_OK ? g_steal_pointer(&list) : NULL;
}
