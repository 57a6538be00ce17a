/* Graphviz's DOT, where `size` is a node's flops and an edge's bytes. */
#include "codelet/task_file.h"

#include "common/words.h"

#include <cgraph.h>
#include <stdio.h>

/* cgraph's handler takes no context, and gets a message in parts. */
static char complaint[512];

static int note_complaint(char *part)
{
    g_strlcat(complaint, part, sizeof complaint);
    return 0;
}

static bool refuse_syntax(sw_plan *plan, const char *path)
{
    const char *place = strstr(complaint, "in line ");
    const char *near = strstr(complaint, " near ");
    if (!place)
        return sw_refuse_at(plan, path, 0,
                            "neither DOT nor STG\n"
                            "one starts with `digraph`, the other with its task count");
    int line = (int)g_ascii_strtoll(place + strlen("in line "), NULL, 10);
    if (!near)
        return sw_refuse_at(plan, path, line,
                            "the DOT file ends too soon\n"
                            "it is cut short, or a brace, quote or comment is not closed");
    return sw_refuse_at(plan, path, line,
                        "a DOT syntax error%.*s\n"
                        "a graph looks like: digraph { a [size=\"1e6\"]; a -> b [size=4096] }",
                        (int)MIN(strcspn(near, "\n"), 60), near);
}

/* An absent size is 0. So is -1, by which SimGrid marks a dependence without data. */
static bool read_size(void *object, Agsym_t *attribute, double *size)
{
    char *text = attribute ? skip_blanks(agxget(object, attribute)) : "";
    *size = 0;
    bool valid = !*text || (take_real(&text, size) && !*text);
    *size = *size == -1 && AGTYPE(object) != AGNODE ? 0 : *size;
    return valid && *size >= 0;
}

static bool take_tasks(sw_plan *plan, const char *path, Agraph_t *graph, task_file *out)
{
    Agsym_t *flops = agattr(graph, AGNODE, "size", NULL);
    Agsym_t *bytes = agattr(graph, AGEDGE, "size", NULL);
    out->lacks_sizes = !flops;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
        double weight = 1;
        if (flops && !read_size(node, flops, &weight))
            return sw_refuse_at(
                plan, path, 0,
                "task `%.60s` has the size `%.40s`\ngive its flops as a number of at least 0",
                agnameof(node), agxget(node, flops));
        out->unsized += flops && !*skip_blanks(agxget(node, flops));
        // NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's way to keep a number
        g_hash_table_insert(numbers, node, GUINT_TO_POINTER(out->weights->len));
        g_array_append_val(out->weights, weight);
        g_ptr_array_add(out->names, g_strdup(agnameof(node)));
    }
    uint32_t from = 0;
    for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node), from++) {
        for (Agedge_t *e = agfstout(graph, node); e; e = agnxtout(graph, e)) {
            file_edge edge = {from, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, aghead(e))), 0};
            if (!read_size(e, bytes, &edge.bytes))
                return sw_refuse_at(plan, path, 0,
                                    "the edge `%.60s` -> `%.60s` has the size `%.40s`\ngive its "
                                    "bytes as a number of at least 0",
                                    agnameof(node), agnameof(aghead(e)), agxget(e, bytes));
            g_array_append_val(out->edges, edge);
        }
    }
    return true;
}

static bool check_graph(sw_plan *plan, const char *path, Agraph_t *graph, FILE *stream)
{
    /* A warning means that something was guessed, such as where `1e9` without quotes ends. */
    if (strstr(complaint, "badly delimited number"))
        return sw_refuse_at(plan, path,
                            (int)g_ascii_strtoll(strstr(complaint, "in line ") + 8, NULL, 10),
                            "DOT splits a word that starts with a digit\nput it in quotes, like "
                            "\"1a\" or size=\"1e9\"");
    if (!graph || agerrors() > AGWARN)
        return refuse_syntax(plan, path);
    Agraph_t *second = agread(stream, NULL);
    if (second) {
        agclose(second);
        return sw_refuse_at(plan, path, 0, "the file has more than one graph\nkeep one");
    }
    if (agerrors() > AGWARN)
        return refuse_syntax(plan, path);
    return agisdirected(graph) ||
           sw_refuse_at(plan, path, 0,
                        "the graph is undirected\nwrite `digraph`, and each dependence as a -> b");
}

static void close_graph(void *graph)
{
    agclose(graph);
}

bool read_dot(sw_plan *plan, const char *path, GString *text, task_file *out)
{
    FILE *stream = fmemopen(text->str, text->len + (text->len == 0), "r");
    complaint[0] = '\0';
    agseterrf(note_complaint);
    agreseterrors();
    agreadline(1);
    Agraph_t *graph = agread(stream, NULL);
    bool done = check_graph(plan, path, graph, stream) && take_tasks(plan, path, graph, out);
    fclose(stream);
    /* Closing takes as long as reading, so it is left until the file is no longer needed. */
    if (graph)
        sw_plan_own(plan, graph, close_graph);
    return done;
}
