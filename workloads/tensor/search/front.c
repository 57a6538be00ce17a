#include "tensor/search/front.h"

#include "tensor/search/appraisal.h"

#include <string.h>

enum {
    MOST_MOVED_NODES = 64
};

/* A design is explored if it saves the first share of the cost, and kept if it saves the second. */
#define WORTH_EXPLORING 0.003
#define WORTH_KEEPING 0.02

/* Of designs whose errors are within this factor, only the cheapest is kept. Otherwise f16 tensors
 * would come with functions good to sixteen digits wherever the memory hides their cost. */
#define ERROR_BAND 1.125

typedef struct candidate {
    double error, cost;
    uint64_t serial;
    bool is_seed; /* explored and kept whatever it costs */
    genome genes[];
} candidate;

typedef struct explorer {
    space *space;
    appraiser appraiser;
    GSequence *queue;
    uint64_t made;
    double cost_to_beat;
    genome *trial;
    bool *chosen; /* by node */
    GPtrArray *front;
    double kept_cost;
    candidate *pending; /* the cheapest so far of the current band of errors */
    double band_end;
} explorer;

static int compare_candidates(const void *a, const void *b, void *unused)
{
    (void)unused;
    const candidate *first = a;
    const candidate *second = b;
    if (first->error != second->error)
        return first->error < second->error ? -1 : 1;
    if (first->cost != second->cost)
        return first->cost < second->cost ? -1 : 1;
    return first->serial < second->serial ? -1 : 1;
}

static size_t genome_bytes(const explorer *e)
{
    return (size_t)2 * e->space->count;
}

/* A design never comes before the one that it was made from. */
static void offer(explorer *e, const candidate *parent)
{
    double cost = appraise_cost(&e->appraiser, e->trial);
    if (parent && !(cost < fmin(e->cost_to_beat, parent->cost * (1 - WORTH_EXPLORING))))
        return;
    double error = fmax(appraise_error(&e->appraiser, e->trial), parent ? parent->error : 0);
    if (!(error <= ERROR_BAND * e->space->request.target))
        return;
    candidate *c = g_malloc(sizeof *c + genome_bytes(e));
    *c = (candidate){error, cost, e->made++, !parent};
    memcpy(c->genes, e->trial, genome_bytes(e));
    g_sequence_insert_sorted(e->queue, c, compare_candidates, NULL);
}

/* Takes the chosen nodes down to `precision`. A call keeps its error if it can. */
static void offer_lowered(explorer *e, const candidate *parent, sw_precision precision)
{
    space *s = e->space;
    genome *g = memcpy(e->trial, parent->genes, genome_bytes(e));
    for (uint32_t i = 0; i < s->count; i++) {
        if (!e->chosen[i] || g[i] <= precision || space_limits(&s->request, i).least > precision)
            continue;
        if (is_elementary(s->request.problem->value.nodes[i].op)) {
            const ladder *lower = space_ladder(s, i, precision);
            if (lower->count == 0)
                continue;
            g[s->count + i] =
                ladder_pick(lower, space_ladder(s, i, g[i])->rungs[g[s->count + i]].error);
        }
        g[i] = (genome)precision;
    }
    offer(e, parent);
}

/* One node alone often costs more in casts than it saves, so also try it with all that feeds it,
 * and with all that it feeds. */
static void offer_around(explorer *e, const candidate *parent, uint32_t index,
                         sw_precision precision)
{
    const node *nodes = e->space->request.problem->value.nodes;
    uint32_t count = e->space->count;
    for (uint32_t i = 0; i < count; i++)
        e->chosen[i] = i == index;
    offer_lowered(e, parent, precision);
    for (uint32_t i = index; i > 0; i--)
        for (uint32_t k = 0; k < operations[nodes[i].op].arity && e->chosen[i]; k++)
            e->chosen[nodes[i].operands[k]] = true;
    offer_lowered(e, parent, precision);
    for (uint32_t i = 0; i < count; i++)
        e->chosen[i] =
            i == index || (operations[nodes[i].op].arity > 0 &&
                           (e->chosen[nodes[i].operands[0]] || e->chosen[nodes[i].operands[1]]));
    offer_lowered(e, parent, precision);
}

/* The next rungs may save too little to count, so go on until one does. */
static void offer_looser(explorer *e, const candidate *parent, uint32_t index)
{
    space *s = e->space;
    genome *rung = &((genome *)memcpy(e->trial, parent->genes, genome_bytes(e)))[s->count + index];
    for (uint64_t before = e->made;
         e->made == before && *rung + 1U < space_ladder(s, index, parent->genes[index])->count;) {
        ++*rung;
        offer(e, parent);
    }
}

/* Rounding any one call in a precision errs by at least this. Past the target, its functions need
 * not be drafted. */
static bool is_hopeless(space *s, sw_precision precision)
{
    const probe_row *probes = space_probes(s);
    for (uint32_t i = 0; i < s->count; i++) {
        double error = 0;
        for (uint32_t probe = 0; probe < PROBES; probe++)
            error = fmax(error, probes[i].rounding[precision][probe]);
        if (s->request.problem->value.nodes[i].op != OP_NUMBER &&
            error <= ERROR_BAND * s->request.target)
            return false;
    }
    return true;
}

static void explore(explorer *e, const candidate *parent, sw_precision least)
{
    space *s = e->space;
    uint32_t stride = (uint32_t)sw_divide_up(s->count, MOST_MOVED_NODES);
    for (uint32_t i = 0; i < s->count; i++) {
        operation op = s->request.problem->value.nodes[i].op;
        if (is_elementary(op))
            offer_looser(e, parent, i);
        bool is_tried = op == OP_INPUT || op == OP_CAST || (op != OP_NUMBER && i % stride == 0);
        for (sw_precision p = least; is_tried && p < parent->genes[i]; p++)
            offer_around(e, parent, i, p);
    }
}

static void keep(explorer *e, const candidate *c)
{
    e->kept_cost = fmin(e->kept_cost, c->cost);
    for (guint i = 0; i < e->front->len; i++)
        if (memcmp(c->genes, e->front->pdata[i], genome_bytes(e)) == 0)
            return;
    if (c->error <= e->space->request.target)
        g_ptr_array_add(e->front, g_memdup2(c->genes, genome_bytes(e)));
}

static void close_band(explorer *e)
{
    if (e->pending && e->pending->cost < e->kept_cost * (1 - WORTH_KEEPING))
        keep(e, e->pending);
    g_clear_pointer(&e->pending, g_free);
}

static void take_up(explorer *e, const candidate *c, sw_precision least)
{
    if (e->pending && c->error > e->band_end)
        close_band(e);
    if (c->is_seed)
        keep(e, c);
    if (!e->pending)
        e->band_end = c->error * ERROR_BAND;
    if (!e->pending || c->cost < e->pending->cost) {
        g_free(e->pending);
        e->pending = g_memdup2(c, sizeof *c + genome_bytes(e));
    }
    e->cost_to_beat = fmin(e->cost_to_beat, c->cost * (1 - WORTH_EXPLORING));
    explore(e, c, least);
}

/* Starts from the uniform designs of `least` to `most`, and lowers no node below `least`. */
static void extend_front(GPtrArray *front, space *s, sw_precision least, sw_precision most)
{
    g_autoptr(GSequence) queue = g_sequence_new(g_free);
    g_autofree genome *trial = g_new(genome, 2 * s->count);
    g_autofree bool *chosen = g_new(bool, s->count);
    explorer e = {s,     appraiser_for(s),     queue, 0, INFINITY, trial, chosen,
                  front, .kept_cost = INFINITY};
    for (sw_precision p = MAX(least, s->request.operations.least); p <= most; p++)
        for (int accurate = 0; accurate < 2; accurate++)
            if (space_uniform(s, p, accurate, trial) == 0)
                offer(&e, NULL);
    while (!g_sequence_is_empty(queue)) {
        GSequenceIter *first = g_sequence_get_begin_iter(queue);
        const candidate *c = g_sequence_get(first);
        if (c->is_seed || c->cost < e.cost_to_beat)
            take_up(&e, c, least);
        g_sequence_remove(first);
    }
    close_band(&e);
}

GPtrArray *front_find(space *s, const genome *most_accurate)
{
    GPtrArray *front = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(front, g_memdup2(most_accurate, (size_t)2 * s->count));
    sw_precision least = MIN(s->request.operations.least, s->request.storage.least);
    sw_precision most = s->request.operations.most;
    while (least < most && is_hopeless(s, least))
        least++;
    extend_front(front, s, least, most);
    /* A cheap low precision hides the loose forms that only a higher one can hold, such as one
     * polynomial for a wide range. So each precision is also searched alone. */
    for (sw_precision p = MAX(least, s->request.operations.least); least < most && p <= most; p++)
        extend_front(front, s, p, p);
    return front;
}
