/* The instructions of a node, a nonzero and a row, for each format and kind of core. */
#include "mttkrp/job.h"

enum {
    MOST_VECTORS = 8, /* more than this do not stay in registers, and go by turns */
    LOOP_ENTRY = 8    /* instructions that set up a loop and its pointers, and test it */
};

typedef struct recipe {
    uint32_t words;     /* pointers and indices that name no factor row */
    uint32_t rows;      /* of factors, each with its index */
    uint32_t held_rows; /* that an earlier step has loaded, and that multiply too */
    bool has_value;
    bool opens; /* a loop over its children, whose sum starts at zero */
    bool adds;  /* to a running sum */
    bool loads_result, stores_result;
} recipe;

typedef struct builder {
    sw_plan *plan;
    const job *job;
    sw_core_kind kind;
    uint64_t vectors;
} builder;

static sw_value load(sw_body *body, sw_value address)
{
    return sw_emit(body, SW_LOAD, address, SW_NONE, SW_NONE);
}

/* From an index to its row. A GPU does that on its multipliers, and a software cache has to find
 * the row's place and compare its tag. */
static sw_value row_address(const builder *b, sw_body *body)
{
    sw_value index = load(body, SW_NONE);
    if (b->job->fetch >= FETCH_CACHE) {
        sw_value place = sw_emit(body, SW_INTEGER, index, SW_NONE, SW_NONE);
        sw_value tag = b->job->fetch == FETCH_CACHE ? load(body, place) : place;
        index = sw_emit(body, SW_INTEGER, sw_emit(body, SW_INTEGER, tag, index, SW_NONE), place,
                        SW_NONE);
    }
    return sw_emit(body, b->job->warps > 0 ? SW_FMA : SW_INTEGER, index, SW_NONE, SW_NONE);
}

static void add_vector(sw_body *body, const recipe *r, const sw_value *addresses, sw_value value,
                       bool sum_is_in_memory)
{
    sw_value product = value;
    sw_value last = SW_NONE;
    for (uint32_t i = 0; i < r->rows + r->held_rows; i++) {
        if (last != SW_NONE)
            product = sw_emit(body, SW_MULTIPLY, product, last, SW_NONE);
        last = i < r->rows ? load(body, addresses[i]) : sw_constant(body);
    }
    bool in_memory = r->loads_result || (r->adds && sum_is_in_memory);
    sw_value sum = in_memory ? load(body, addresses[r->rows])
                   : r->adds ? sw_carried(body)
                             : SW_NONE;
    sw_value result = sum != SW_NONE ? sw_emit(body, SW_FMA, product, last, sum) : SW_NONE;
    if (r->adds && !in_memory)
        sw_carry(body, sum, result);
    if (r->stores_result || in_memory)
        sw_emit(body, SW_STORE, result, addresses[r->rows], SW_NONE);
}

static sw_work compile(const builder *b, recipe r)
{
    sw_body *body = sw_body_new(b->plan);
    sw_value addresses[MOST_ORDER + 1] = {SW_NONE};
    for (uint32_t i = 0; i < r.rows; i++)
        addresses[i] = row_address(b, body);
    for (uint32_t i = 0; i < r.words; i++)
        addresses[r.rows] = sw_emit(body, SW_INTEGER, load(body, SW_NONE), SW_NONE, SW_NONE);
    uint64_t vectors = MIN(b->vectors, MOST_VECTORS);
    for (uint64_t i = 0; r.opens && i < LOOP_ENTRY + vectors; i++)
        sw_emit(body, SW_INTEGER, SW_NONE, SW_NONE, SW_NONE);
    sw_value value = r.has_value ? load(body, SW_NONE) : SW_NONE;
    for (uint64_t v = 0; v < vectors; v++)
        add_vector(body, &r, addresses, value, b->vectors > MOST_VECTORS);
    sw_work turn = sw_compile_work(body, b->kind);
    double turns = vectors > 0 ? (double)b->vectors / (double)vectors : 1;
    return (sw_work){turn.busy_cycles * turns, turn.latency_cycles * turns,
                     turn.access_cycles * turns, (uint32_t)(turn.instructions * turns)};
}

static recipe tier_recipe(const job *j, uint32_t tier)
{
    const format *f = &j->format;
    uint32_t order = f->first_level[f->tiers];
    uint32_t levels = f->first_level[tier + 1] - f->first_level[tier];
    if (f->tiers == 1)
        return (recipe){1, order - 1, .has_value = true, .loads_result = true};
    /* In a scratchpad, a slice may come in several pieces. */
    if (tier == 0)
        return (recipe){2, .opens = true, .loads_result = j->fetch != FETCH_DIRECT,
                        .stores_result = true};
    if (tier + 1 < f->tiers)
        return (recipe){1, levels, .opens = true, .adds = f->is_factored};
    return (recipe){0, levels, f->is_factored ? 0 : order - 1 - levels, true, .adds = true};
}

void compile_steps(sw_plan *plan, job *j, sw_core_kind kind)
{
    const sw_machine *m = sw_plan_machine(plan);
    uint32_t lanes = kind == SW_HOST && m->architecture == SW_MANYCORE ? 1 : m->lanes[j->precision];
    builder b = {plan, j, kind, sw_divide_up(j->rank, lanes)};
    step_works *w = &j->works;
    for (uint32_t tier = 0; tier < j->format.tiers; tier++)
        w->tiers[tier] = compile(&b, tier_recipe(j, tier));
    w->clear = compile(&b, (recipe){1, .stores_result = true});
    w->add = compile(&b, (recipe){0, 1, .loads_result = true});
    b.vectors = 0;
    w->load = compile(&b, (recipe){.words = 1});
    if (j->strategy != STRATEGY_BLOCK)
        return;
    b.vectors = j->rank;
    w->lane_leaf = compile(&b, tier_recipe(j, j->format.tiers - 1));
    w->lane_fibre = compile(&b, (recipe){2, j->format.is_factored ? j->tensor->list.order - 2 : 0,
                                         .loads_result = true});
}
