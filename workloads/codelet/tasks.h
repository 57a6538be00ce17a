/* A graph of tasks, and the data that flows between them through one array. */
#ifndef CODELET_TASKS_H
#define CODELET_TASKS_H

#include "codelet/task_file.h"

typedef struct extent {
    uint64_t offset, bytes;
} extent;

typedef struct task_input {
    extent data;
    sw_codelet producer; /* SW_NO_CODELET for data that is there from the start */
} task_input;

typedef struct task_data {
    extent output;
    uint32_t first_input, input_count;
} task_data;

typedef struct tasks {
    sw_graph *graph;
    /* These are NULL if no data moves. */
    task_data *data;
    task_input *inputs;
    uint32_t input_count;
    uint64_t array_bytes, largest_input, largest_output;
    double input_bytes, output_bytes;
} tasks;

typedef enum graph_kind {
    GRAPH_FILE,
    GRAPH_WAVEFRONT,
    GRAPH_FORKJOIN,
    GRAPH_CHOLESKY
} graph_kind;

typedef struct generator_keys {
    graph_kind kind;
    sw_extents shape;
    uint64_t tile;
    double flops;   /* of a point */
    uint64_t bytes; /* of a point */
    /* For the choice of a tile. */
    double cycles_per_flop;
    bool host_schedules;
} generator_keys;

/* By a closed form for the makespan. */
uint64_t usual_tile(const sw_plan *plan, const generator_keys *keys);

/* Both leave the graph unsealed. */
bool tasks_generate(sw_plan *plan, generator_keys *keys, bool moves_data, tasks *out);
bool tasks_from_file(sw_plan *plan, const task_file *file, bool moves_data, tasks *out);

/* For those two. */
bool tasks_begin(sw_plan *plan, tasks *t, double count, double inputs, bool moves_data);

static inline sw_codelet tasks_add(tasks *t, double weight, extent output)
{
    sw_codelet c = sw_create(t->graph, weight);
    if (t->data) {
        t->data[c].output = output;
        t->array_bytes = MAX(t->array_bytes, output.offset + output.bytes);
    }
    return c;
}

/* A task's inputs are added one after another. */
static inline void tasks_read(tasks *t, sw_codelet from, sw_codelet to, extent data)
{
    if (!t->data || data.bytes == 0)
        return;
    t->data[to].first_input = t->input_count - t->data[to].input_count++;
    t->inputs[t->input_count++] = (task_input){data, from};
}

static inline void tasks_link(tasks *t, sw_codelet from, sw_codelet to, extent data)
{
    if (from != SW_NO_CODELET)
        sw_depend(t->graph, from, to);
    tasks_read(t, from, to, data);
}

/* Fills in the totals. */
void tasks_measure(tasks *t);

#endif
