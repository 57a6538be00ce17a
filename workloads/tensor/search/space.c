#include "tensor/search/space.h"

#include "tensor/precision/reference.h"

#include <string.h>

/* Full accuracy: an error within this factor of the least that any variant has. */
#define NEARLY_THE_LEAST 2.0

precision_limits space_limits(const request *r, uint32_t index)
{
    const graph *value = &r->problem->value;
    return value->nodes[index].op == OP_INPUT || index == value->count - 1 ? r->storage
                                                                           : r->operations;
}

graph space_survey_graph(const request *r)
{
    uint8_t precisions[MOST_NODES];
    for (uint32_t i = 0; i < r->problem->value.count; i++)
        precisions[i] = (uint8_t)space_limits(r, i).most;
    return graph_typed(&r->problem->value, precisions);
}

static double byte_cycles(const sw_plan *plan, sw_direction direction)
{
    enum {
        BLOCK = 4096
    };
    sw_traffic traffic = {0};
    sw_row_cost cost = sw_estimate_rows(plan, direction, 0, BLOCK, BLOCK);
    sw_add_requests(&traffic, &cost, 1, 1);
    return (traffic.memory + traffic.turnaround) / BLOCK * sw_plan_machine(plan)->cores;
}

space *space_new(sw_plan *plan, const request *r, const graph *typed, const proof *survey)
{
    uint32_t count = r->problem->value.count;
    space *s = sw_plan_alloc(plan, sizeof *s);
    *s = (space){plan,
                 *r,
                 count,
                 sw_plan_alloc(plan, count * sizeof *s->ranges),
                 .ladders = sw_plan_alloc(plan, count * sizeof *s->ladders),
                 .byte_cycles = {byte_cycles(plan, SW_GET), byte_cycles(plan, SW_PUT)}};
    memcpy(s->worst, survey->worst, sizeof s->worst);
    /* A node's converted copies come later, and their ranges hold its own. */
    for (uint32_t i = 0; i < typed->count; i++)
        s->ranges[typed->nodes[i].untyped] = survey->ranges[i];
    return s;
}

space *space_like(const space *original, const request *r)
{
    space *s = sw_plan_alloc(original->plan, sizeof *s);
    *s = *original;
    s->request = *r;
    s->ladders = sw_plan_alloc(s->plan, s->count * sizeof *s->ladders);
    return s;
}

static void record_probe(const space *s, const enclosure *e, uint32_t probe)
{
    for (uint32_t i = 0; i < e->typed->count; i++) {
        const node *n = &e->typed->nodes[i];
        const cell *c = &e->cells[i];
        probe_row *row = &s->probes[n->untyped];
        row->sensitivity[probe] = magnitude(c->sensitivity);
        row->size[probe] = magnitude(c->range);
        row->rounds[probe] = c->own_error > DBL_MIN;
        for (sw_precision p = 0; p < SW_PRECISIONS; p++)
            row->rounding[p][probe] =
                row->sensitivity[probe] *
                (n->op == OP_NUMBER
                     ? fabs(round_to(p, n->number.high) - n->number.high - n->number.low)
                     : rounding_error(p, row->size[probe], 0));
    }
}

const probe_row *space_probes(space *s)
{
    if (s->probes)
        return s->probes;
    const problem *p = s->request.problem;
    s->probes = sw_plan_alloc(s->plan, s->count * sizeof *s->probes);
    graph typed =
        space_survey_graph(&(request){p, .operations.most = SW_F64, .storage.most = SW_F64});
    sw_plan_own(s->plan, typed.nodes, g_free);
    g_autoptr(enclosure) e = enclosure_new(p, &typed);
    g_autoptr(GArray) samples = draw_samples(p, s->worst, PROBES - 1);
    for (uint32_t probe = 0; probe <= samples->len; probe++) {
        interval point[MOST_INPUTS];
        for (uint32_t k = 0; k < p->input_count; k++)
            point[k] = exactly(probe == samples->len
                                   ? s->worst[k]
                                   : (double)g_array_index(samples, sample, probe).inputs[k]);
        enclose_box(e, point);
        if (e->has_sensitivities)
            record_probe(s, e, probe);
    }
    return s->probes;
}

/* Leaves room above `end` for the errors of any precision before the call, and rounds to few
 * digits, so that calls on similar ranges share their fits. A proof checks that the room is enough.
 */
static double with_room(double end, interval range, double least)
{
    double room = fmin((range.hi / 2 - range.lo / 2) / 32, 0.125) + fabs(end) * 0x1p-9 + least;
    double grain = ldexp(1, ilogb(room));
    return ceil((end + room) / grain) * grain;
}

static interval domain_around(interval range, bool keep_sign)
{
    /* Sollya cannot fit on a range that is next to nothing, and only a logarithm needs one. */
    double least = keep_sign ? DBL_MIN : 0x1p-64;
    interval domain = {-with_room(-range.lo, range, least), with_room(range.hi, range, least)};
    if (keep_sign && range.lo >= 0)
        domain.lo = fmax(domain.lo, range.lo > 0 ? ldexp(0.5, ilogb(range.lo)) : 0);
    return domain;
}

static call call_at(const space *s, uint32_t index, sw_precision precision)
{
    const node *n = &s->request.problem->value.nodes[index];
    bool keep_sign = n->op == OP_LOG || n->op == OP_POW;
    return (call){n->op,
                  precision,
                  {domain_around(s->ranges[n->operands[0]], keep_sign),
                   domain_around(s->ranges[n->operands[1]], keep_sign)}};
}

static int compare_rungs(const void *a, const void *b)
{
    const struct rung *first = a;
    const struct rung *second = b;
    if (first->error != second->error)
        return first->error < second->error ? -1 : 1;
    return (first->cost > second->cost) - (first->cost < second->cost);
}

/* In case the probes miss where a call matters, each of its values counts a little. */
static double weighted_error(space *s, uint32_t index, sw_precision precision, const accuracy *a)
{
    const probe_row *row = &space_probes(s)[index];
    interval all = {0, magnitude(s->ranges[index])};
    double error = 0x1p-200 * (function_error(a, all) + rounding_error(precision, all.hi, 0));
    for (uint32_t probe = 0; probe < PROBES; probe++)
        error = fmax(error, row->sensitivity[probe] * function_error(a, exactly(row->size[probe])) +
                                row->rounding[precision][probe]);
    return error;
}

const ladder *space_ladder(space *s, uint32_t index, sw_precision precision)
{
    if (s->ladders[index][precision])
        return s->ladders[index][precision];
    call c = call_at(s, index, precision);
    const menu *choices = menu_for(s->plan, &c, s->request.functions);
    ladder *l = sw_plan_alloc(s->plan, sizeof *l + choices->count * sizeof *l->rungs);
    /* A group fetches a table once, for all of its elements. */
    double preload = s->request.functions.tables == TABLES_BY_GLD
                         ? 0
                         : s->byte_cycles[SW_GET] * sw_plan_machine(s->plan)->groups /
                               (double)broadcast_elements(s->request.broadcast, UINT8_MAX);
    for (uint32_t i = 0; i < choices->count; i++) {
        const variant *v = &choices->variants[i];
        l->rungs[i] = (struct rung){v, weighted_error(s, index, precision, &v->accuracy),
                                    v->cycles + preload * (double)v->table_bytes};
    }
    qsort(l->rungs, choices->count, sizeof *l->rungs, compare_rungs);
    for (uint32_t i = 0; i < choices->count && l->count < UINT8_MAX; i++)
        if (i == 0 || l->rungs[i].cost < l->rungs[l->count - 1].cost)
            l->rungs[l->count++] = l->rungs[i];
    return s->ladders[index][precision] = l;
}

uint8_t ladder_pick(const ladder *l, double error)
{
    uint8_t rung = 0;
    while (rung + 1U < l->count &&
           l->rungs[rung + 1].error <= fmax(error, NEARLY_THE_LEAST * l->rungs[0].error))
        rung++;
    return rung;
}

uint32_t space_uniform(space *s, sw_precision precision, bool most_accurate, genome *out)
{
    for (uint32_t i = 0; i < s->count; i++) {
        precision_limits limits = space_limits(&s->request, i);
        sw_precision own = CLAMP(precision, limits.least, limits.most);
        out[s->count + i] = 0;
        if (is_elementary(s->request.problem->value.nodes[i].op)) {
            while (own < SW_PRECISIONS && space_ladder(s, i, own)->count == 0)
                own++;
            if (own == SW_PRECISIONS)
                return i;
            out[s->count + i] = most_accurate ? 0 : ladder_pick(space_ladder(s, i, own), 0);
        }
        out[i] = (genome)own;
    }
    return 0;
}

void space_design(space *s, const genome *g, design *out)
{
    memcpy(out->precisions, g, s->count);
    for (uint32_t i = 0, calls = 0; i < s->count; i++) {
        if (!is_elementary(s->request.problem->value.nodes[i].op))
            continue;
        out->calls[calls] = call_at(s, i, g[i]);
        out->recipes[calls++] = space_ladder(s, i, g[i])->rungs[g[s->count + i]].variant->recipe;
    }
}
