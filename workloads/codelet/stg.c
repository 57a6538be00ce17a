/* The Standard Task Graph format: the number of tasks, then for each its number, its weight, the
 * number of its predecessors and their numbers. */
#include "codelet/task_file.h"

#include "common/words.h"

#include <inttypes.h>

#define FORMAT "a task's line is: number, weight, count of predecessors, and their numbers"

/* The count may or may not include the entry and exit tasks. */
enum {
    DUMMY_TASKS = 2
};

typedef struct stg_parser {
    sw_reader *reader;
    task_file *file;
    uint64_t most_tasks;
    uint64_t first_number; /* 0 or 1 */
    uint64_t highest_named;
} stg_parser;

static bool take_predecessor(stg_parser *p, char **text, bool has_bytes)
{
    uint64_t number = 0;
    file_edge edge = {.to = p->file->weights->len - 1};
    if (!take_whole(text, &number))
        return refuse_word(p->reader, *text, "a predecessor", FORMAT);
    if (number - p->first_number >= p->most_tasks)
        return sw_refuse_line(p->reader, "there is no task %" PRIu64 "\ncheck the predecessors",
                              number);
    if (has_bytes && (!take_real(text, &edge.bytes) || edge.bytes < 0 || !at_line_end(*text)))
        return refuse_word(p->reader, *text, "a predecessor and its bytes", FORMAT);
    if (p->file->edges->len == SW_MAX_DEPENDENCES)
        return sw_refuse_line(p->reader, "more than the limit of 2^28 dependences\nmerge tasks");
    edge.from = (uint32_t)(number - p->first_number);
    p->highest_named = MAX(p->highest_named, edge.from);
    g_array_append_val(p->file->edges, edge);
    return true;
}

static bool read_task(stg_parser *p, char *text)
{
    GArray *weights = p->file->weights;
    uint64_t number = 0;
    uint64_t predecessors = 0;
    double weight = 0;
    if (!take_whole(&text, &number))
        return refuse_word(p->reader, text, "a task's number", FORMAT);
    p->first_number = weights->len == 0 ? number == 1 : p->first_number;
    if (number != p->first_number + weights->len)
        return sw_refuse_line(p->reader,
                              "expected task %" PRIu64 ", but found task %" PRIu64
                              "\nlist the tasks in order",
                              p->first_number + weights->len, number);
    if (weights->len == p->most_tasks)
        return sw_refuse_line(p->reader, "more tasks than the first line declares\ncorrect it");
    if (*text == '-' || !take_real(&text, &weight))
        return refuse_word(p->reader, text, "a weight of at least 0", FORMAT);
    if (!take_whole(&text, &predecessors))
        return refuse_word(p->reader, text, "the count of predecessors", FORMAT);
    g_array_append_val(weights, weight);
    /* In the form with communication costs, each predecessor has a line of its own. */
    bool has_bytes = at_line_end(text);
    for (uint64_t i = 0; i < predecessors; i++) {
        if (has_bytes && !(text = next_data_line(p->reader)))
            return sw_refuse_line(p->reader, "the file ends before the predecessors do\n" FORMAT);
        if (!take_predecessor(p, &text, has_bytes))
            return false;
    }
    return at_line_end(text) || refuse_word(p->reader, text, "no more predecessors", FORMAT);
}

bool read_stg(sw_reader *reader, char *first, task_file *out)
{
    uint64_t declared = 0;
    if (!take_whole(&first, &declared) || !at_line_end(first))
        return sw_refuse_line(reader, "neither DOT nor STG\n"
                                      "one starts with `digraph`, the other with its task count");
    if (declared + DUMMY_TASKS > SW_MAX_CODELETS)
        return sw_refuse_line(reader, "more than the limit of 2^26 tasks\nuse larger tasks");
    stg_parser p = {reader, out, .most_tasks = declared + DUMMY_TASKS};
    for (char *line; (line = next_data_line(reader));)
        if (!read_task(&p, line))
            return false;
    uint32_t count = out->weights->len;
    /* An entry task without an exit task means that the last two lines are missing. */
    const double *weights = (const double *)out->weights->data;
    bool lacks_exit = count == declared && count > 1 && p.first_number == 0 && weights[0] == 0 &&
                      weights[count - 1] > 0;
    if ((count != declared && count != p.most_tasks) || lacks_exit)
        return sw_refuse_line(reader,
                              "the file has %u tasks%s, but declares %" PRIu64
                              "\nit may be cut short; only an entry and an exit task go uncounted",
                              count, lacks_exit ? " with its entry task" : "", declared);
    if (out->edges->len > 0 && p.highest_named >= count)
        return sw_refuse_line(reader, "there is no task %" PRIu64 "\ncheck the predecessors",
                              p.highest_named + p.first_number);
    for (uint32_t i = 0; p.first_number > 0 && i < count; i++)
        g_ptr_array_add(out->names, g_strdup_printf("%u", i + 1));
    return true;
}
