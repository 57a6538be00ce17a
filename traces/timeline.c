#include "traces/timeline.h"

#include <glib.h>
#include <jansson.h>
#include <math.h>

enum {
    TRACKS_PER_CORE = 4
};

struct timeline {
    packed_file *file;
    const char *worker; /* what one is called */
    GHashTable *named;  /* tracks and groups */
    const char *separator;
    uint64_t flows;
};

timeline *timeline_begin(packed_file *file, const char *worker)
{
    timeline *t = g_new(timeline, 1);
    *t = (timeline){file, worker, g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                    "\n", 0};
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
    static const char *const tracks[SLICE_KINDS] = {"compute", "compute", "DMA in", "DMA out",
                                                    "codelets"};
    if (is_new(t, process, 0))
        add_metadata(t, "process_name", process, thread, "\"name\":\"group %u\"", s->core.group);
    if (s->core.index == OBSERVED_HOST)
        add_metadata(t, "thread_name", process, thread, "\"name\":\"MPE\"");
    else
        add_metadata(t, "thread_name", process, thread, "\"name\":\"%s %d %s\"", t->worker,
                     s->core.index, tracks[s->kind]);
    add_metadata(t, "thread_sort_index", process, thread, "\"sort_index\":%u", (unsigned)thread);
}

static void add_microseconds(packed_file *file, const char *field, uint64_t ns)
{
    packed_text(file, field);
    packed_number(file, ns / 1000);
    packed_text(file, ns % 1000 < 10 ? ".00" : ns % 1000 < 100 ? ".0" : ".");
    packed_number(file, ns % 1000);
}

/* Perfetto rounds a start and a duration separately, which would make neighbours overlap. */
static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)llround(seconds * 1e9);
}

/* It also takes thread 0 for the process, so both count from 1. */
static void begin_on_track(timeline *t, const char *phase, const char *name, const slice *s)
{
    uint64_t process = s->core.group + 1;
    uint64_t track = s->kind == SLICE_COMPUTE ? 0 : s->kind - SLICE_ACCESS;
    uint64_t thread = 1 + (uint64_t)(s->core.index + 1) * TRACKS_PER_CORE + track;
    if (is_new(t, process, thread))
        name_track(t, s, process, thread);
    begin_event(t, phase, name, process, thread);
}

/* What stands between the quotes of a JSON string. */
static char *escaped(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_auto_t *string = json_string(valid);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    return g_strndup(quoted + 1, strlen(quoted) - 2);
}

void timeline_add(timeline *t, const slice *s)
{
    static const char *const names[SLICE_KINDS] = {"compute", "direct access", "get", "put"};
    g_autofree char *own_name = s->name ? escaped(s->name) : NULL;
    begin_on_track(t, "{\"ph\":\"X\",\"name\":\"", own_name ? own_name : names[s->kind], s);
    add_microseconds(t->file, ",\"ts\":", nanoseconds(s->start));
    add_microseconds(t->file, ",\"dur\":", nanoseconds(s->end) - nanoseconds(s->start));
    packed_text(t->file, "}");
}

static void add_flow_end(timeline *t, const char *phase, const slice *s, uint64_t time)
{
    begin_on_track(t, phase, "dependence", s);
    add_microseconds(t->file, ",\"ts\":", time);
    packed_text(t->file, ",\"cat\":\"codelet\",\"id\":");
    packed_number(t->file, t->flows);
    packed_text(t->file, "}");
}

void timeline_link(timeline *t, const slice *before, const slice *after)
{
    t->flows++;
    /* Each end of a flow must lie within its slice. */
    add_flow_end(t, "{\"ph\":\"s\",\"name\":\"", before,
                 MAX(nanoseconds(before->start) + 1, nanoseconds(before->end)) - 1);
    add_flow_end(t, "{\"ph\":\"f\",\"bp\":\"e\",\"name\":\"", after, nanoseconds(after->start));
}

void timeline_end(timeline *t)
{
    packed_text(t->file, "\n]}\n");
    g_hash_table_unref(t->named);
    g_free(t);
}
