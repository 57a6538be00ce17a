#include "codelet/task_file.h"

#include "common/words.h"

enum {
    LARGEST_DOT = 1 << 26
};

static void task_file_free(void *pointer)
{
    task_file *file = pointer;
    g_array_unref(file->weights);
    g_array_unref(file->edges);
    g_ptr_array_unref(file->names);
    g_free(file);
}

static int compare_edges(const void *a, const void *b)
{
    const file_edge *first = a;
    const file_edge *second = b;
    if (first->to != second->to)
        return first->to < second->to ? -1 : 1;
    return (first->from > second->from) - (first->from < second->from);
}

static void merge_edges(GArray *all)
{
    g_array_sort(all, compare_edges);
    file_edge *edges = (file_edge *)all->data;
    guint kept = 0;
    for (guint i = 0; i < all->len; i++) {
        if (kept > 0 && compare_edges(&edges[kept - 1], &edges[i]) == 0)
            edges[kept - 1].bytes += edges[i].bytes;
        else
            edges[kept++] = edges[i];
    }
    g_array_set_size(all, kept);
}

static bool read_either(sw_plan *plan, const char *path, sw_reader *reader, task_file *file)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool has_begun = false;
    for (char *line; (line = sw_read_line(reader));) {
        char *word = skip_blanks(line);
        if (!has_begun && g_ascii_isdigit(*word))
            return read_stg(reader, word, file);
        has_begun |= !at_line_end(word);
        g_string_append_c(g_string_append(text, line), '\n');
        if (text->len > LARGEST_DOT)
            return sw_refuse_line(reader, "a DOT file may have at most 64 MiB\n"
                                          "write a larger graph as STG, which reads far faster");
    }
    return !sw_refused(plan) && read_dot(plan, path, text, file);
}

const task_file *task_file_read(sw_plan *plan, const char *path)
{
    task_file *file = g_new(task_file, 1);
    *file = (task_file){g_array_new(FALSE, TRUE, sizeof(double)),
                        g_array_new(FALSE, FALSE, sizeof(file_edge)),
                        .names = g_ptr_array_new_with_free_func(g_free)};
    sw_plan_own(plan, file, task_file_free);
    sw_reader *reader = sw_open(plan, path);
    if (!reader || !read_either(plan, path, reader, file))
        return NULL;
    if (file->weights->len == 0) {
        sw_refuse_at(plan, path, 0, "the graph has no task\nadd one, like `a [size=\"1e6\"]`");
        return NULL;
    }
    merge_edges(file->edges);
    return file;
}
