#include "hpcg/job.h"

enum {
    UNROLL = 4,
    CODELETS_PER_CORE = 8, /* of a product: enough to even out, and few for the host */
    SMALLEST_BUFFER = 128
};

static sw_value emit(sw_body *body, sw_opcode opcode, sw_value a)
{
    return sw_emit(body, opcode, a, SW_NONE, SW_NONE);
}

static sw_loop vector_loop(sw_plan *plan, sw_core_kind core, step_kind kind, uint32_t unroll)
{
    sw_body *body = sw_body_new(plan);
    sw_value x[UNROLL] = {SW_NONE};
    sw_value y[UNROLL] = {SW_NONE};
    for (uint32_t i = 0; kind != STEP_ZERO && i < unroll; i++) {
        x[i] = emit(body, SW_LOAD, SW_NONE);
        y[i] = emit(body, SW_LOAD, SW_NONE);
    }
    sw_value factor = sw_constant(body);
    for (uint32_t i = 0; kind != STEP_ZERO && i < unroll; i++) {
        sw_value third = kind == STEP_DOT ? sw_carried(body) : factor;
        y[i] = sw_emit(body, SW_FMA, x[i], y[i], third);
        if (kind == STEP_DOT)
            sw_carry(body, third, y[i]);
    }
    for (uint32_t i = 0; kind != STEP_DOT && i < unroll; i++)
        emit(body, SW_STORE, y[i]);
    return sw_compile(body, core);
}

/* A row is one chain of sums, in the reference's order. Its loads are a turn ahead. */
static sw_loop nonzero_loop(sw_plan *plan, sw_core_kind core)
{
    sw_body *body = sw_body_new(plan);
    sw_value sum = sw_carried(body);
    sw_value element = sw_carried(body);
    sw_value value = sw_carried(body);
    sw_value index = sw_carried(body);
    sw_value address = emit(body, SW_INTEGER, index);
    sw_carry(body, sum, sw_emit(body, SW_FMA, value, element, sum));
    sw_carry(body, index, emit(body, SW_LOAD, SW_NONE));
    sw_carry(body, element, emit(body, SW_LOAD, address));
    sw_carry(body, value, emit(body, SW_LOAD, SW_NONE));
    return sw_compile(body, core);
}

static loops loops_of(sw_plan *plan, sw_core_kind core)
{
    uint32_t unroll = core == SW_HOST ? 1 : UNROLL;
    loops l = {nonzero_loop(plan, core),
               .elements = core == SW_HOST ? 1 : unroll * sw_plan_machine(plan)->lanes[SW_F64]};
    for (int is_sweep = 0; is_sweep < 2; is_sweep++) {
        sw_body *body = sw_body_new(plan);
        sw_value result = emit(body, SW_FMA, emit(body, SW_LOAD, SW_NONE));
        emit(body, SW_STORE, is_sweep ? emit(body, SW_DIVIDE, result) : result);
        l.row_cycles[is_sweep] = sw_compile(body, core).iteration_cycles;
    }
    for (step_kind kind = STEP_DOT; kind < STEP_KINDS; kind++)
        l.vectors[kind] = vector_loop(plan, core, kind, unroll);
    return l;
}

static fan fan_of(sw_plan *plan, uint64_t total, uint64_t each)
{
    uint64_t count = sw_divide_up(total, each);
    sw_graph *graph = sw_graph_new(plan, count, 0);
    for (uint64_t i = 0; i < count; i++)
        sw_create(graph, 1);
    sw_graph_seal(graph, "block");
    return (fan){graph, (uint32_t)each};
}

typedef struct block_link {
    uint32_t earlier, later;
} block_link;

static int compare_links(const void *a, const void *b)
{
    const block_link *first = a;
    const block_link *second = b;
    if (first->later != second->later)
        return first->later < second->later ? -1 : 1;
    return (first->earlier < second->earlier) - (first->earlier > second->earlier);
}

/* The pairs of blocks of which either reads the other: one must see the new values, or the other
 * the old ones. They are in order of the later block, with the nearest earlier one first. */
static GArray *find_links(const blocked *b)
{
    g_autofree uint32_t *block_of = sw_large_alloc(b->matrix->rows, sizeof *block_of);
    for (uint32_t block = 0; block < b->blocks; block++)
        for (uint32_t row = block_start(b, block), end = block_start(b, block + 1); row < end;
             row++)
            block_of[row] = block;
    GArray *links = g_array_new(FALSE, FALSE, sizeof(block_link));
    for (uint32_t block = 0; block < b->blocks; block++) {
        const chunk *last = &b->chunks[b->first_chunks[block + 1] - 1];
        for (const sw_piece *p = b->pieces + b->chunks[b->first_chunks[block]].first_piece;
             p < b->pieces + last->first_piece + last->pieces; p++)
            for (uint32_t other = block_of[p->offset / sizeof(double)];
                 other <= block_of[(p->offset + p->bytes) / sizeof(double) - 1]; other++)
                if (other < block || (other > block && b->matrix->kind == MATRIX_STORED))
                    g_array_append_vals(links, &(block_link){MIN(block, other), MAX(block, other)},
                                        1);
    }
    g_array_sort(links, compare_links);
    return links;
}

static double block_cycles(const job *j, const blocked *b, uint32_t block)
{
    double cycles = 0;
    for (uint32_t i = b->first_chunks[block]; i < b->first_chunks[block + 1]; i++)
        cycles += rows_cycles(&j->loops[SW_WORKER], true, b->chunks[i].rows, b->chunks[i].entries);
    return cycles;
}

/* Leaves out a link that follows from two others, since each costs the scheduler time. */
static const sw_graph *sweep_graph(sw_plan *plan, const job *j, const blocked *b)
{
    enum {
        MOST_LOOKED_AT = 64
    };
    uint32_t last = 2 * b->blocks - 1;
    sw_graph *graph = sw_graph_new(plan, last + 1, 0);
    for (uint32_t c = 0; c <= last; c++)
        sw_create(graph, block_cycles(j, b, MIN(c, last - c)));
    g_autoptr(GArray) all = find_links(b);
    const block_link *links = (const block_link *)all->data;
    g_autofree uint32_t *starts = g_new0(uint32_t, b->blocks + 1);
    g_autofree uint32_t *implied_for = g_new0(uint32_t, b->blocks);
    g_autofree bool *is_followed = g_new0(bool, b->blocks);
    for (uint32_t block = 0, i = 0; block < b->blocks; starts[++block] = i) {
        for (; i < all->len && links[i].later == block; i++) {
            uint32_t before = links[i].earlier;
            if (implied_for[before] != block) {
                sw_depend(graph, before, block);
                sw_depend(graph, last - block, last - before);
            }
            implied_for[before] = block;
            is_followed[before] = true;
            for (uint32_t k = starts[before];
                 k < MIN(starts[before + 1], starts[before] + MOST_LOOKED_AT); k++)
                implied_for[links[k].earlier] = block;
        }
    }
    for (uint32_t block = 0; block < b->blocks; block++)
        if (!is_followed[block])
            sw_depend(graph, block, last - block);
    sw_graph_seal(graph, "block");
    return graph;
}

static bool plan_matrix(sw_plan *plan, job *j, uint32_t level, step_kind kind, uint64_t buffer)
{
    static const cut_rule rules[] = {CUT_AT_CHAINS, CUT_BY_CLASS, CUT_BY_CLASS, CUT_AT_CHAINS};
    const problem *p = &j->problem;
    uint64_t cores = sw_plan_machine(plan)->cores;
    blocked *b = &j->levels[level].blocked[kind];
    *b = (blocked){&p->matrices[level][kind], &p->orders[level + (kind == STEP_RESTRICT)],
                   .column_order = &p->orders[level + (kind == STEP_PROLONG)]};
    uint64_t share =
        sw_round_up(sw_divide_up(b->matrix->rows, cores), sw_plan_machine(plan)->line_bytes);
    if (!(kind == STEP_PRODUCT
              ? cut_into_blocks(plan, b, rules[j->symgs], (uint32_t)j->block_rows, buffer)
              : cut_into_blocks(plan, b, CUT_EVENLY, (uint32_t)share, buffer)))
        return false;
    j->levels[level].products[kind] =
        fan_of(plan, b->blocks, sw_divide_up(b->blocks, CODELETS_PER_CORE * cores));
    return true;
}

bool plan_job(sw_plan *plan, job *j)
{
    const sw_machine *m = sw_plan_machine(plan);
    problem *p = &j->problem;
    uint64_t unit = sw_ldm_footprint(m, 1);
    uint64_t buffer = MIN(m->ldm_bytes / (1 + j->schedule.prefire), LARGEST_BUFFER) / unit * unit;
    if (buffer < SMALLEST_BUFFER)
        return sw_refuse(plan, "machine.ldm", "the LDM cannot hold a part of a row\nenlarge it");
    j->loops[SW_WORKER] = loops_of(plan, SW_WORKER);
    j->loops[SW_HOST] = loops_of(plan, SW_HOST);
    for (uint32_t level = 0; level < p->levels; level++)
        if (j->symgs == SYMGS_LEVELS || j->symgs == SYMGS_COLOURS)
            p->orders[level] = (j->symgs == SYMGS_LEVELS ? order_by_levels : order_by_colours)(
                plan, &p->matrices[level][STEP_PRODUCT]);
    for (uint32_t level = 0; level < p->levels; level++) {
        job_level *l = &j->levels[level];
        for (step_kind kind = 0; kind < (level + 1 < p->levels ? LEVEL_MATRICES : 1); kind++)
            if (!plan_matrix(plan, j, level, kind, buffer))
                return false;
        if (j->symgs == SYMGS_DATAFLOW && p->benchmark != BENCHMARK_SPMV)
            l->sweep = sweep_graph(plan, j, &l->blocked[STEP_PRODUCT]);
        uint32_t rows = p->matrices[level][STEP_PRODUCT].rows;
        uint64_t share = sw_round_up(sw_divide_up(rows, m->cores), m->line_bytes / sizeof(double));
        l->vectors = fan_of(plan, rows, MIN(share, buffer / 2 / sizeof(double)));
    }
    return !sw_refused(plan);
}
