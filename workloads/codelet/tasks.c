#include "codelet/tasks.h"

#include <math.h>

#define MOST_EDGE_BYTES 0x1p38
/* Only the place in a line affects the time, so the addresses of more data start again. */
#define ADDRESS_SPACE ((uint64_t)1 << 39)

bool tasks_begin(sw_plan *plan, tasks *t, double count, double inputs, bool moves_data)
{
    if (count > SW_MAX_CODELETS)
        return sw_refuse(plan, "shape",
                         "that makes %.3g tasks, past the limit of 2^26\n"
                         "use a larger tile or a smaller shape",
                         count);
    *t = (tasks){.graph = sw_graph_new(plan, (uint64_t)count, (uint64_t)inputs)};
    if (moves_data) {
        t->data = sw_plan_alloc(plan, (size_t)count * sizeof *t->data);
        t->inputs = sw_plan_alloc(plan, (size_t)inputs * sizeof *t->inputs);
    }
    return true;
}

static sw_text name_in_file(sw_codelet c, const void *context)
{
    const task_file *file = context;
    sw_text name;
    if (file->names->len > 0)
        g_strlcpy(name.text, file->names->pdata[c], sizeof name.text);
    else
        g_snprintf(name.text, sizeof name.text, "%u", c);
    return name;
}

/* A task's output is the data of its edges, one after another. */
bool tasks_from_file(sw_plan *plan, const task_file *file, bool moves_data, tasks *out)
{
    const sw_machine *m = sw_plan_machine(plan);
    const file_edge *edges = (const file_edge *)file->edges->data;
    uint32_t count = file->weights->len;
    g_autofree double *sent = g_new0(double, count);
    bool has_data = false;
    for (guint i = 0; moves_data && i < file->edges->len; i++) {
        sent[edges[i].from] += ceil(edges[i].bytes / (double)m->dma_granule);
        has_data |= edges[i].bytes > 0;
        if (sent[edges[i].from] * (double)m->dma_granule > MOST_EDGE_BYTES)
            return sw_refuse(plan, "file",
                             "task `%s` sends more than the limit of 256 GiB\n"
                             "check the sizes of its edges, or set `overheads = no`",
                             name_in_file(edges[i].from, file).text);
    }
    if (!tasks_begin(plan, out, count, file->edges->len, has_data))
        return false;
    sw_graph_name(out->graph, name_in_file, file);
    g_autofree uint64_t *next = g_new0(uint64_t, count);
    uint64_t address = 0;
    for (uint32_t c = 0; c < count; c++) {
        extent output = {next[c] = address, (uint64_t)sent[c] * m->dma_granule};
        tasks_add(out, g_array_index(file->weights, double, c), output);
        address = (address + sw_round_up(output.bytes, m->line_bytes)) % ADDRESS_SPACE;
    }
    for (guint i = 0; i < file->edges->len; i++) {
        uint64_t bytes = has_data ? sw_round_up((uint64_t)ceil(edges[i].bytes), m->dma_granule) : 0;
        tasks_link(out, edges[i].from, edges[i].to, (extent){next[edges[i].from], bytes});
        next[edges[i].from] += bytes;
    }
    return true;
}

void tasks_measure(tasks *t)
{
    uint64_t count = sw_graph_measure(t->graph).codelets;
    for (const task_data *task = t->data; task && task < t->data + count; task++) {
        uint64_t bytes = 0;
        for (uint32_t i = 0; i < task->input_count; i++)
            bytes += t->inputs[task->first_input + i].data.bytes;
        t->largest_input = MAX(t->largest_input, bytes);
        t->largest_output = MAX(t->largest_output, task->output.bytes);
        t->input_bytes += (double)bytes;
        t->output_bytes += (double)task->output.bytes;
    }
}
