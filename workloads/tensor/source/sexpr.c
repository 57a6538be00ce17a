#include "tensor/source/sexpr.h"

#include <string.h>

enum {
    MOST_TOKENS = 2000000,
    LARGEST_FILE = 64 << 20
};

typedef struct scanner {
    sw_plan *plan;
    sw_reader *reader;
    int line;
    size_t tokens, bytes;
    /* The lists that are open, the file's own first. */
    struct {
        sexpr *list, **tail;
        char closer;
    } open[DEEPEST_NESTING + 1];
    int depth;
    sexpr *string; /* still open at the end of a line */
    GString *text;
} scanner;

static sexpr *append(scanner *s, int column)
{
    sexpr *item = sw_plan_alloc(s->plan, sizeof *item);
    *item = (sexpr){.line = s->line, .column = column};
    *s->open[s->depth].tail = item;
    s->open[s->depth].tail = &item->next;
    s->tokens++;
    return item;
}

static const char *keep(const scanner *s, const char *text, size_t length)
{
    return memcpy(sw_plan_alloc(s->plan, length + 1), text, length);
}

static const char *continue_string(scanner *s, const char *cursor)
{
    for (; *cursor && *cursor != '"'; cursor++) {
        cursor += cursor[0] == '\\' && cursor[1];
        g_string_append_c(s->text, *cursor);
    }
    if (*cursor == '\0') {
        g_string_append_c(s->text, ' ');
        return cursor;
    }
    s->string->text = keep(s, s->text->str, s->text->len);
    s->string = NULL;
    g_string_truncate(s->text, 0);
    return cursor + 1;
}

static bool open_list(scanner *s, char opener, int column)
{
    if (s->depth == DEEPEST_NESTING)
        return sw_refuse_line(s->reader, "lists nest deeper than the limit of %d\nuse let*",
                              DEEPEST_NESTING);
    sexpr *list = append(s, column);
    s->open[++s->depth].list = list;
    s->open[s->depth].tail = &list->first;
    s->open[s->depth].closer = opener == '(' ? ')' : ']';
    return true;
}

static bool close_list(scanner *s, char closer, int column)
{
    if (s->depth == 0)
        return sw_refuse_line(s->reader, "the `%c` at column %d closes nothing\nremove it", closer,
                              column);
    if (closer != s->open[s->depth].closer)
        return sw_refuse_line(s->reader,
                              "the `%c` at column %d meets a list from line %d, which needs `%c`\n"
                              "check the brackets between them",
                              closer, column, s->open[s->depth].list->line,
                              s->open[s->depth].closer);
    s->depth--;
    return true;
}

static bool scan_line(scanner *s, const char *line)
{
    const char *cursor = s->string ? continue_string(s, line) : line;
    while (*cursor && *cursor != ';') {
        int column = (int)(cursor - line) + 1;
        size_t length = strcspn(cursor, "()[]\"; \t\r\f\v");
        if ((strchr("([", *cursor) && !open_list(s, *cursor, column)) ||
            (strchr(")]", *cursor) && !close_list(s, *cursor, column)))
            return false;
        if (*cursor == '"') {
            s->string = append(s, column);
            s->string->is_string = true;
            length = (size_t)(continue_string(s, cursor + 1) - cursor);
        } else if (length > 0) {
            append(s, column)->text = keep(s, cursor, length);
        }
        cursor += MAX(length, 1);
    }
    s->bytes += strlen(line) + 1;
    return (s->tokens <= MOST_TOKENS && s->bytes <= LARGEST_FILE) ||
           sw_refuse_line(s->reader,
                          "the file passes the limit of %d words or 64 MiB\nis this the right one?",
                          MOST_TOKENS);
}

const sexpr *sexpr_read(sw_plan *plan, const char *path)
{
    sexpr *file = sw_plan_alloc(plan, sizeof *file);
    g_autoptr(GString) text = g_string_new(NULL);
    scanner s = {plan, sw_open(plan, path), .open = {{file, &file->first, .closer = 0}},
                 .text = text};
    if (!s.reader)
        return NULL;
    for (const char *line; s.line++, (line = sw_read_line(s.reader));)
        if (!scan_line(&s, line))
            return NULL;
    if (!s.string && s.depth == 0)
        return file;
    const sexpr *unclosed = s.string ? s.string : s.open[s.depth].list;
    sw_refuse_line(s.reader, "the %s at line %d, column %d is never closed\nadd its `%c`",
                   s.string ? "string" : "list", unclosed->line, unclosed->column,
                   s.string ? '"' : s.open[s.depth].closer);
    return NULL;
}

bool sexpr_is(const sexpr *s, const char *symbol)
{
    return s && s->text && !s->is_string && g_ascii_strcasecmp(s->text, symbol) == 0;
}

uint32_t sexpr_length(const sexpr *list)
{
    uint32_t length = 0;
    for (const sexpr *item = list->first; item; item = item->next)
        length++;
    return length;
}
