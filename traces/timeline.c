#include "traces/timeline.h"

#include <glib.h>
#include <math.h>

enum {
    TRACKS_PER_CORE = 3
};

struct timeline {
    packed_file *file;
    GHashTable *named; /* tracks and groups */
    const char *separator;
};

timeline *timeline_begin(packed_file *file)
{
    timeline *t = g_new(timeline, 1);
    *t = (timeline){file, g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL), "\n"};
    packed_text(file, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    return t;
}

static void begin_event(timeline *t, const char *phase, const char *name, uint64_t process,
                        uint64_t thread)
{
    packed_text(t->file, t->separator);
    t->separator = ",\n";
    packed_text(t->file, phase);
    packed_text(t->file, name);
    packed_text(t->file, "\",\"pid\":");
    packed_number(t->file, process);
    packed_text(t->file, ",\"tid\":");
    packed_number(t->file, thread);
}

static void SW_PRINTF(5) add_metadata(timeline *t, const char *name, uint64_t process,
                                      uint64_t thread, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fields = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    begin_event(t, "{\"ph\":\"M\",\"name\":\"", name, process, thread);
    packed_text(t->file, ",\"args\":{");
    packed_text(t->file, fields);
    packed_text(t->file, "}}");
}

static bool is_new(timeline *t, uint64_t process, uint64_t thread)
{
    uint64_t key = process << 16 | thread;
    return !g_hash_table_contains(t->named, &key) &&
           g_hash_table_add(t->named, g_memdup2(&key, sizeof key));
}

static void name_track(timeline *t, const slice *s, uint64_t process, uint64_t thread)
{
    static const char *const tracks[SLICE_KINDS] = {"compute", "compute", "DMA in", "DMA out"};
    if (is_new(t, process, 0))
        add_metadata(t, "process_name", process, thread, "\"name\":\"group %u\"", s->core.group);
    if (s->core.index == OBSERVED_HOST)
        add_metadata(t, "thread_name", process, thread, "\"name\":\"MPE\"");
    else
        add_metadata(t, "thread_name", process, thread, "\"name\":\"CPE %d %s\"", s->core.index,
                     tracks[s->kind]);
    add_metadata(t, "thread_sort_index", process, thread, "\"sort_index\":%u", (unsigned)thread);
}

static void add_microseconds(packed_file *file, const char *field, uint64_t nanoseconds)
{
    packed_text(file, field);
    packed_number(file, nanoseconds / 1000);
    packed_text(file, nanoseconds % 1000 < 10 ? ".00" : nanoseconds % 1000 < 100 ? ".0" : ".");
    packed_number(file, nanoseconds % 1000);
}

void timeline_add(timeline *t, const slice *s)
{
    static const char *const names[SLICE_KINDS] = {"compute", "direct access", "get", "put"};
    /* Perfetto rounds a start and a duration separately, which would make neighbours overlap. */
    uint64_t start = (uint64_t)llround(s->start * 1e9);
    uint64_t end = (uint64_t)llround(s->end * 1e9);
    /* It also takes thread 0 for the process, so both count from 1. */
    uint64_t process = s->core.group + 1;
    uint64_t track = s->kind == SLICE_COMPUTE ? 0 : s->kind - SLICE_ACCESS;
    uint64_t thread = 1 + (uint64_t)(s->core.index + 1) * TRACKS_PER_CORE + track;
    if (is_new(t, process, thread))
        name_track(t, s, process, thread);
    begin_event(t, "{\"ph\":\"X\",\"name\":\"", names[s->kind], process, thread);
    add_microseconds(t->file, ",\"ts\":", start);
    add_microseconds(t->file, ",\"dur\":", end - start);
    packed_text(t->file, "}");
}

void timeline_end(timeline *t)
{
    packed_text(t->file, "\n]}\n");
    g_hash_table_unref(t->named);
    g_free(t);
}
