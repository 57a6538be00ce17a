#include "hpcg/kernels.h"

typedef struct sparse_run {
    const job *job;
    const arrays *arrays;
    const step *step;
    const blocked *blocked;
    const sw_array *records;
    uint32_t each; /* blocks in a codelet of a product */
} sparse_run;

/* Consecutive blocks' chunks, in the order of a pass. */
typedef struct chunk_walk {
    const chunk *first, *end;
    const chunk *at; /* NULL after the last */
    bool backward;
} chunk_walk;

/* What a row that spans chunks has so far. */
typedef struct row_sum {
    double sum, diagonal, old;
} row_sum;

static chunk_walk walk_blocks(const blocked *b, uint32_t first, uint32_t end, bool backward)
{
    chunk_walk w = {b->chunks + b->first_chunks[first], b->chunks + b->first_chunks[end], NULL,
                    backward};
    w.at = backward ? w.end - 1 - w.end[-1].part : w.first;
    return w;
}

/* The parts of a row come in the same order either way. */
static void walk_on(chunk_walk *w)
{
    const chunk *row_start = w->at - w->at->part;
    if (w->backward && w->at->is_last_part)
        w->at = row_start == w->first ? NULL : row_start - 1 - row_start[-1].part;
    else
        w->at = w->at + 1 == w->end ? NULL : w->at + 1;
}

static sw_region rows_of(const sparse_run *run, vector_id v, const chunk *c)
{
    return sw_span(&run->arrays->vectors[v], c->first_row * sizeof(double),
                   c->rows * sizeof(double));
}

static sw_token fetch_chunk(sw_core *core, const sparse_run *run, sw_buffer buffer, const chunk *c)
{
    chunk_layout l = layout_of(c);
    sw_token all = sw_get(core, buffer, sw_span(run->records, c->record, l.results));
    if (run->step->y != NO_VECTOR)
        all =
            sw_both(core, all,
                    sw_get(core, sw_buffer_from(buffer, l.results), rows_of(run, run->step->y, c)));
    return sw_both(core, all,
                   sw_gather(core, sw_buffer_from(buffer, l.gathered),
                             &run->arrays->vectors[run->step->x],
                             run->blocked->pieces + c->first_piece, c->pieces));
}

static void multiply_rows(const step *s, const chunk *c, unsigned char *data, row_sum *row)
{
    chunk_layout l = layout_of(c);
    const double *values = (const double *)data;
    const uint16_t *indices = (const uint16_t *)(data + l.indices);
    const uint16_t *lengths = (const uint16_t *)(data + l.lengths);
    double *results = (double *)(data + l.results);
    const double *x = (const double *)(data + l.gathered);
    for (uint32_t i = 0; i < c->rows; i++) {
        double sum = c->part > 0 ? row->sum : 0;
        for (uint32_t k = 0; k < lengths[i]; k++)
            sum += *values++ * x[*indices++];
        results[i] = s->y == NO_VECTOR ? sum : results[i] + s->factor * sum;
        row->sum = sum;
    }
}

static void relax_rows(const chunk *c, bool backward, unsigned char *data, row_sum *row)
{
    chunk_layout l = layout_of(c);
    const double *values = (const double *)data;
    const uint16_t *indices = (const uint16_t *)(data + l.indices);
    const uint16_t *lengths = (const uint16_t *)(data + l.lengths);
    const uint16_t *diagonals = (const uint16_t *)(data + l.diagonals);
    double *results = (double *)(data + l.results);
    double *x = (double *)(data + l.gathered);
    for (uint32_t turn = 0, done = 0; turn < c->rows; turn++) {
        uint32_t i = backward ? c->rows - 1 - turn : turn;
        uint32_t first = backward ? c->entries - done - lengths[i] : done;
        done += lengths[i];
        double sum = c->part > 0 ? row->sum : results[i];
        for (uint32_t k = first; k < first + lengths[i]; k++)
            sum -= values[k] * x[indices[k]];
        row->sum = sum;
        double *own = diagonals[i] == NO_DIAGONAL ? NULL : &x[indices[first + diagonals[i]]];
        if (own)
            *row = (row_sum){sum, values[first + diagonals[i]], *own};
        results[i] = (sum + row->old * row->diagonal) / row->diagonal;
        if (own)
            *own = results[i];
    }
}

/* The first chunk is in the buffer. A later one may read what those before it wrote. */
static void fire_chunks(sw_core *core, const sparse_run *run, sw_buffer buffer, chunk_walk walk)
{
    bool is_sweep = run->step->kind == STEP_SWEEP;
    row_sum row = {.diagonal = 1};
    while (walk.at) {
        const chunk *c = walk.at;
        sw_compute_cycles(core,
                          rows_cycles(&run->job->loops[SW_WORKER], is_sweep, c->rows, c->entries));
        if (buffer.data && is_sweep)
            relax_rows(c, walk.backward, buffer.data, &row);
        else if (buffer.data)
            multiply_rows(run->step, c, buffer.data, &row);
        if (c->is_last_part)
            sw_wait(core, sw_put(core, sw_buffer_from(buffer, layout_of(c).results),
                                 rows_of(run, run->step->out, c)));
        walk_on(&walk);
        if (walk.at)
            sw_wait(core, fetch_chunk(core, run, buffer, walk.at));
    }
}

/* ---- As codelets ---- */

static chunk_walk walk_codelet(const sparse_run *run, sw_codelet c)
{
    const blocked *b = run->blocked;
    if (run->step->kind != STEP_SWEEP)
        return walk_blocks(b, c * run->each, MIN((c + 1) * run->each, b->blocks), false);
    uint32_t block = MIN(c, 2 * b->blocks - 1 - c);
    return walk_blocks(b, block, block + 1, c >= b->blocks);
}

static sw_token fetch_codelet(sw_core *core, const sw_firing *firing, const void *run)
{
    return fetch_chunk(core, run, firing->buffer, walk_codelet(run, firing->codelet).at);
}

static void fire_codelet(sw_core *core, const sw_firing *firing, const void *run)
{
    fire_chunks(core, run, firing->buffer, walk_codelet(run, firing->codelet));
}

/* ---- Class by class, with barriers ---- */

static void sweep_class(sw_core *core, const sparse_run *run, const sw_buffer buffers[2],
                        const uint32_t ends[2], bool backward)
{
    uint32_t cores = sw_core_machine(core)->cores;
    uint32_t first =
        ends[0] + (uint32_t)sw_part_start(ends[1] - ends[0], cores, sw_core_index(core));
    uint32_t end =
        ends[0] + (uint32_t)sw_part_start(ends[1] - ends[0], cores, sw_core_index(core) + 1);
    uint32_t ahead = run->job->schedule.prefire;
    sw_token inputs[2] = {{0}};
    for (uint32_t block = first, fetched = first; block < end; block++) {
        for (; fetched < end && fetched <= block + ahead; fetched++)
            inputs[fetched & ahead] =
                fetch_chunk(core, run, buffers[fetched & ahead],
                            walk_blocks(run->blocked, fetched, fetched + 1, backward).at);
        sw_wait(core, inputs[block & ahead]);
        fire_chunks(core, run, buffers[block & ahead],
                    walk_blocks(run->blocked, block, block + 1, backward));
    }
}

static void sweep_classes(sw_core *core, const void *argument)
{
    const sparse_run *run = argument;
    sw_buffer buffers[2] = {{0}};
    for (int side = 0; side <= run->job->schedule.prefire; side++)
        buffers[side] = sw_ldm_alloc(core, "block", run->blocked->buffer_bytes);
    uint32_t classes = run->blocked->row_order->classes;
    for (uint32_t turn = 0; turn < 2 * classes; turn++) {
        sweep_class(core, run, buffers,
                    &run->blocked->first_blocks[MIN(turn, 2 * classes - 1 - turn)],
                    turn >= classes);
        sw_barrier(core, SW_ALL);
    }
}

sw_graph_times run_sparse_step(sw_core *host, const job *j, const arrays *a, const step *s)
{
    const job_level *level = &j->levels[s->level];
    step_kind which = s->kind == STEP_SWEEP ? STEP_PRODUCT : s->kind;
    sparse_run run = {
        j, a, s, &level->blocked[which], &a->records[s->level][which], level->products[which].each};
    const sw_graph *graph = s->kind == STEP_SWEEP ? level->sweep : level->products[which].graph;
    if (graph)
        return sw_graph_run(host, graph, j->schedule,
                            (sw_codelet_code){fetch_codelet, fire_codelet, &run,
                                              .buffer_bytes = run.blocked->buffer_bytes});
    sw_spawn(host, sweep_classes, &run);
    sw_join(host);
    return (sw_graph_times){0};
}
