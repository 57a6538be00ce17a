#include "traces/packed_file.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define UNFINISHED ".swsim-part"
enum {
    CHUNK = 1 << 16
};

struct packed_file {
    char *path, *unfinished;
    gzFile stream;
    GString *pending;
    int failure;
};

packed_file *packed_file_create(const char *path, error *err)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        fail(err, STATUS_BAD_INPUT, "%s is not an ordinary file\nname one to write", path);
        return NULL;
    }
    g_autofree char *unfinished = g_strconcat(path, UNFINISHED, NULL);
    /* The fastest level: traces are large, and repetitive enough for it. */
    gzFile stream = gzopen(unfinished, g_str_has_suffix(path, ".gz") ? "wbe1" : "wbeT");
    if (!stream) {
        fail(err, STATUS_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
        return NULL;
    }
    packed_file *file = g_new(packed_file, 1);
    *file = (packed_file){g_strdup(path), g_steal_pointer(&unfinished), stream,
                          g_string_sized_new((size_t)2 * CHUNK), 0};
    return file;
}

static void flush(packed_file *file)
{
    if (!file->failure &&
        gzfwrite(file->pending->str, 1, file->pending->len, file->stream) != file->pending->len)
        file->failure = errno;
    g_string_truncate(file->pending, 0);
}

void packed_text(packed_file *file, const char *text)
{
    g_string_append(file->pending, text);
    if (file->pending->len >= CHUNK)
        flush(file);
}

/* printf would take most of the time of a trace. */
void packed_number(packed_file *file, uint64_t number)
{
    char digits[20];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    g_string_append_len(file->pending, first, digits + sizeof digits - first);
}

void packed_file_discard(packed_file *file)
{
    if (file->stream)
        gzclose(file->stream);
    unlink(file->unfinished);
    g_string_free(file->pending, TRUE);
    g_free(file->unfinished);
    g_free(file->path);
    g_free(file);
}

bool packed_file_finish(packed_file *file, error *err)
{
    flush(file);
    if (gzclose(g_steal_pointer(&file->stream)) != Z_OK && !file->failure)
        file->failure = errno;
    if (!file->failure && rename(file->unfinished, file->path) != 0)
        file->failure = errno;
    bool written = !file->failure || fail(err, STATUS_SYSTEM, "cannot write %s: %s", file->path,
                                          g_strerror(file->failure));
    packed_file_discard(file);
    return written;
}

void packed_file_sweep_up(const char *path)
{
    g_autofree char *unfinished = g_strconcat(path, UNFINISHED, NULL);
    unlink(unfinished);
}
