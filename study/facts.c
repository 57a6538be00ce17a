#include "study/facts.h"

#include "base/files.h"
#include "study/report.h"

static json_t *value_of(const fact *f)
{
    if (f->kind != FACT_LIST)
        return f->kind == FACT_TEXT ? json_text(f->text) : json_count(f->number);
    json_t *list = json_array();
    for (size_t i = 0; i < f->count; i++)
        json_array_append_new(list, json_count(f->list[i]));
    return list;
}

static json_t *section_at(json_t *object, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (char **name = names; object && *name; name++) {
        if (!json_is_object(json_object_get(object, *name)))
            json_object_set_new(object, *name, json_object());
        object = json_object_get(object, *name);
    }
    return object;
}

size_t facts_pack(const sw_plan *plan, char text[MOST_FACT_BYTES])
{
    json_t *values = json_object();
    json_t *section = values;
    json_t *lines = json_array();
    for (guint i = 0; i < plan->facts->len; i++) {
        const fact *f = &g_array_index(plan->facts, fact, i);
        if (f->kind == FACT_LINE)
            json_array_append_new(lines, json_pack("[oo]", json_text(f->name), json_text(f->text)));
        else if (f->kind == FACT_SECTION)
            section = section_at(values, f->name);
        else if (f->kind != FACT_FILE)
            json_object_set_new(section, f->name, value_of(f));
    }
    g_autoptr(json_t) both = json_pack("{soso}", "workload", values, "details", lines);
    size_t length = json_dumpb(both, text, MOST_FACT_BYTES, JSON_COMPACT);
    if (length >= MOST_FACT_BYTES)
        return fail(plan->err, STATUS_PROGRAM_FAULT, "the facts of %s pass the limit of 1 MiB",
                    plan->workload->name);
    text[length] = '\0';
    return length + 1;
}

bool facts_write_files(const sw_plan *plan)
{
    for (guint i = 0; i < plan->facts->len; i++) {
        const fact *f = &g_array_index(plan->facts, fact, i);
        if (f->kind == FACT_FILE && !file_write(f->name, f->text, strlen(f->text), plan->err))
            return false;
    }
    return true;
}
