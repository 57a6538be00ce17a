#include "codelet/kernel.h"

#include "common/reuse.h"

enum {
    MOST_PIECES = 32
};

/* Part of a task's inputs, in the buffer at once. */
typedef struct batch {
    uint32_t next_input; /* and how much of that is fetched */
    uint64_t done;
    uint32_t count;
    sw_piece pieces[MOST_PIECES];
    sw_codelet producers[MOST_PIECES];
} batch;

typedef struct task_run {
    const task_job *job;
    sw_array array;
    uint32_t *unfinished; /* when verifying: each task's predecessors, and itself */
} task_run;

/* ---- Verification: each task stamps its output, and checks the stamps of its inputs. ---- */

static unsigned char stamp(sw_codelet producer, uint64_t offset)
{
    return (unsigned char)(((uint64_t)producer * 0x9E3779B97F4A7C15U >> offset % 8 * 8) +
                           offset / 8);
}

static void write_stamps(unsigned char *bytes, extent data, sw_codelet producer)
{
    for (uint64_t i = 0; i < data.bytes; i++)
        bytes[i] = stamp(producer, data.offset + i);
}

static void check_stamps(sw_core *core, const unsigned char *bytes, extent data,
                         sw_codelet producer)
{
    uint64_t i = 0;
    while (i < data.bytes && bytes[i] == stamp(producer, data.offset + i))
        i++;
    sw_check(core, i == data.bytes, "an input is not what task %u wrote", producer);
}

static void prepare_checks(task_run *run)
{
    const tasks *t = &run->job->tasks;
    uint32_t count = (uint32_t)sw_graph_measure(t->graph).codelets;
    run->unfinished = g_new0(uint32_t, count);
    for (sw_codelet c = 0; c < count; c++) {
        uint32_t fan = 0;
        const sw_codelet *successors = sw_successors(t->graph, c, &fan);
        for (uint32_t i = 0; i < fan; i++)
            run->unfinished[successors[i]]++;
        run->unfinished[c]++;
    }
    for (const task_input *in = t->inputs; in && in < t->inputs + t->input_count; in++)
        if (in->producer == SW_NO_CODELET)
            write_stamps(run->array.data + in->data.offset, in->data, SW_NO_CODELET);
}

static void note_finished(sw_core *core, const task_run *run, sw_codelet c)
{
    sw_clock(core); /* so that this happens at the task's end */
    uint32_t fan = 0;
    const sw_codelet *successors = sw_successors(run->job->tasks.graph, c, &fan);
    for (uint32_t i = 0; i < fan; i++)
        run->unfinished[successors[i]]--;
    run->unfinished[c]--;
}

/* ---- On a worker ---- */

static bool is_resident(const task_job *job, const sw_firing *firing, const task_input *in)
{
    return job->output_place > 0 && in->producer == firing->previous &&
           in->producer != SW_NO_CODELET;
}

static void next_batch(const task_job *job, const sw_firing *firing, batch *b)
{
    const task_data *task = &job->tasks.data[firing->codelet];
    uint64_t room = job->output_place > 0 ? job->output_place : job->buffer_bytes;
    b->count = 0;
    for (uint64_t place = 0;
         b->next_input < task->input_count && place < room && b->count < MOST_PIECES;) {
        const task_input *in = &job->tasks.inputs[task->first_input + b->next_input];
        uint64_t bytes = MIN(in->data.bytes - b->done, room - place);
        if (!is_resident(job, firing, in)) {
            b->producers[b->count] = in->producer;
            b->pieces[b->count++] =
                (sw_piece){in->data.offset + b->done, (uint32_t)bytes, (uint32_t)place};
            place += bytes;
            b->done += bytes;
        }
        if (b->done == in->data.bytes || is_resident(job, firing, in)) {
            b->next_input++;
            b->done = 0;
        }
    }
}

static void first_batch(const task_job *job, const sw_firing *firing, batch *b)
{
    b->next_input = 0;
    b->done = 0;
    next_batch(job, firing, b);
}

static sw_token fetch(sw_core *core, const sw_firing *firing, const void *context)
{
    const task_run *run = context;
    batch b;
    first_batch(run->job, firing, &b);
    return sw_gather(core, firing->buffer, &run->array, b.pieces, b.count);
}

static void check_resident(sw_core *core, const task_job *job, const sw_firing *firing)
{
    const task_data *task = &job->tasks.data[firing->codelet];
    for (uint32_t i = 0; i < task->input_count; i++) {
        const task_input *in = &job->tasks.inputs[task->first_input + i];
        if (is_resident(job, firing, in))
            check_stamps(core,
                         firing->buffer.data + job->output_place +
                             (in->data.offset - job->tasks.data[in->producer].output.offset),
                         in->data, in->producer);
    }
}

static void take_inputs(sw_core *core, const task_run *run, const sw_firing *firing)
{
    if (sw_verifying(core))
        check_resident(core, run->job, firing);
    batch b;
    for (first_batch(run->job, firing, &b); b.count > 0;) {
        for (uint32_t i = 0; run->unfinished && i < b.count; i++)
            check_stamps(core, firing->buffer.data + b.pieces[i].place,
                         (extent){b.pieces[i].offset, b.pieces[i].bytes}, b.producers[i]);
        next_batch(run->job, firing, &b);
        sw_wait(core, sw_gather(core, firing->buffer, &run->array, b.pieces, b.count));
    }
}

static void store_output(sw_core *core, const task_run *run, const sw_firing *firing)
{
    extent output = run->job->tasks.data[firing->codelet].output;
    sw_buffer room = sw_buffer_from(firing->buffer, run->job->output_place);
    for (uint64_t done = 0; done < output.bytes; done += room.bytes) {
        extent part = {output.offset + done, MIN(room.bytes, output.bytes - done)};
        if (room.data)
            write_stamps(room.data, part, firing->codelet);
        sw_wait(core, sw_put(core, room, sw_span(&run->array, part.offset, part.bytes)));
    }
}

static void fire(sw_core *core, const sw_firing *firing, const void *context)
{
    const task_run *run = context;
    const tasks *t = &run->job->tasks;
    if (run->unfinished)
        sw_check(core, run->unfinished[firing->codelet] == 1,
                 "task %u fired twice, or before its predecessors", firing->codelet);
    if (t->data)
        take_inputs(core, run, firing);
    sw_compute_cycles(core, sw_weight(t->graph, firing->codelet) * run->job->cycles_per_weight);
    if (t->data)
        store_output(core, run, firing);
    if (run->unfinished)
        note_finished(core, run, firing->codelet);
}

sw_graph_times run_tasks(sw_core *host, const task_job *job)
{
    const tasks *t = &job->tasks;
    task_run run = {job, sw_array_alloc(host, "task data", t->array_bytes), NULL};
    if (sw_verifying(host))
        prepare_checks(&run);
    sw_graph_times times = sw_graph_run(
        host, t->graph, job->schedule,
        (sw_codelet_code){t->data ? fetch : NULL, t->data || run.unfinished ? fire : NULL, &run,
                          job->buffer_bytes, job->cycles_per_weight});
    for (sw_codelet c = 0; run.unfinished && c < sw_graph_measure(t->graph).codelets; c++)
        sw_check(host, run.unfinished[c] == 0, "task %u never fired", c);
    g_free(run.unfinished);
    return times;
}

/* ---- On the host ---- */

void run_tasks_on_host(sw_core *host, const task_job *job)
{
    const tasks *t = &job->tasks;
    sw_graph_facts facts = sw_graph_measure(t->graph);
    sw_compute_cycles(host, facts.work * job->host_cycles_per_weight);
    if (!t->data)
        return;
    g_autofree uint64_t *written_at = g_new(uint64_t, facts.codelets);
    reuse_tally tallies[2] = {{{0}}};
    uint64_t touched = 0;
    for (uint32_t position = 0; position < facts.codelets; position++) {
        sw_codelet c = sw_in_order(t->graph, position);
        const task_data *task = &t->data[c];
        uint64_t output_distance = SW_COLD;
        for (uint32_t i = 0; i < task->input_count; i++) {
            const task_input *in = &t->inputs[task->first_input + i];
            reuse_add(&tallies[SW_GET],
                      in->producer == SW_NO_CODELET ? SW_COLD : touched - written_at[in->producer],
                      in->data.bytes);
            touched += in->data.bytes;
            output_distance =
                in->data.offset == task->output.offset ? in->data.bytes : output_distance;
        }
        reuse_add(&tallies[SW_PUT], output_distance, task->output.bytes);
        written_at[c] = touched;
        touched += task->output.bytes;
    }
    sw_array array = sw_array_alloc(host, "task data", t->array_bytes);
    reuse_charge(host, &tallies[SW_GET], SW_GET, &array);
    reuse_charge(host, &tallies[SW_PUT], SW_PUT, &array);
}
