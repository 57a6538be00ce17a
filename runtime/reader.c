#include "swsim/reader.h"

#include "runtime/plan.h"

#include <errno.h>
#include <zlib.h>

enum {
    FIRST_ROOM = 1 << 16,
    LONGEST_LINE = 1 << 26,
    READ_BUFFER = 1 << 17
};

struct sw_reader {
    error *err;
    gzFile file;
    origin where;
    char *line;
    size_t room;
};

static void reader_free(void *reader)
{
    gzclose(((sw_reader *)reader)->file);
    g_free(((sw_reader *)reader)->line);
    g_free(reader);
}

sw_reader *sw_open(sw_plan *plan, const char *path)
{
    origin where = {g_intern_string(path), 0};
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        fail_at(plan->err, where, "cannot open: %s", g_strerror(errno));
        return NULL;
    }
    gzbuffer(file, READ_BUFFER);
    sw_reader *reader = g_new(sw_reader, 1);
    *reader = (sw_reader){plan->err, file, where, g_malloc(FIRST_ROOM), FIRST_ROOM};
    sw_plan_own(plan, reader, reader_free);
    return reader;
}

char *sw_read_line(sw_reader *reader)
{
    char *line = gzgets(reader->file, reader->line, (int)reader->room);
    size_t length = line ? strlen(line) : 0;
    while (line && length + 1 == reader->room && line[length - 1] != '\n' &&
           reader->room < LONGEST_LINE) {
        line = reader->line = g_realloc(line, reader->room *= 2);
        if (gzgets(reader->file, line + length, (int)(reader->room - length)))
            length += strlen(line + length);
    }
    reader->where.line += reader->where.line < INT_MAX && line;
    if (!line || length == 0 || line[length - 1] != '\n') {
        int code = Z_OK;
        const char *cause = gzerror(reader->file, &code);
        if (code != Z_OK)
            sw_refuse_line(reader, "the file is damaged or cut short\n%s", cause);
        else if (line && !gzeof(reader->file))
            sw_refuse_line(reader, "not a line of text under 64 MiB\nis this the right file?");
        if (!line || reader->err->status != STATUS_OK)
            return NULL;
    }
    while (length > 0 && (line[length - 1] == '\n' || line[length - 1] == '\r'))
        line[--length] = '\0';
    return line + (reader->where.line == 1 && g_str_has_prefix(line, "\xEF\xBB\xBF") ? 3 : 0);
}

bool sw_refuse_line(sw_reader *reader, const char *format, ...)
{
    if (reader->err->status != STATUS_OK)
        return false;
    va_list arguments;
    va_start(arguments, format);
    fail_va(reader->err, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    return error_locate(reader->err, reader->where);
}

int sw_line_number(const sw_reader *reader)
{
    return reader->where.line;
}

void sw_set_line_number(sw_reader *reader, int line)
{
    reader->where.line = line;
}
