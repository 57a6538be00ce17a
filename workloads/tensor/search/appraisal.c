#include "tensor/search/appraisal.h"

#include <string.h>

/* The shorter of compute and traffic is mostly hidden. Counting some of it keeps the search moving
 * towards designs that gain only once the longer one has shrunk. */
#define SHOWING_SHARE 0.25

static double divide_cycles(sw_plan *plan)
{
    enum {
        DIVISIONS = 8
    };
    sw_body *body = sw_body_new(plan);
    for (int i = 0; i < DIVISIONS; i++)
        sw_emit(body, SW_DIVIDE, SW_NONE, SW_NONE, SW_NONE);
    return sw_compile(body, SW_WORKER).iteration_cycles / DIVISIONS;
}

appraiser appraiser_for(space *s)
{
    const graph *value = &s->request.problem->value;
    const broadcast *b = s->request.broadcast;
    appraiser a = {s,
                   divide_cycles(s->plan),
                   sw_plan_alloc(s->plan, s->count * sizeof *a.share),
                   sw_plan_alloc(s->plan, s->count * sizeof *a.is_per_row),
                   sw_plan_alloc(s->plan, s->count * sizeof *a.only_user),
                   sw_plan_alloc(s->plan, s->count)};
    g_autofree uint8_t *axes = broadcast_node_axes(b, value);
    g_autofree uint32_t *uses = g_new0(uint32_t, s->count);
    uint32_t last = b->rank - 1;
    while (last > 0 && b->size[last] == 1)
        last--;
    axes[s->count - 1] = UINT8_MAX;
    for (uint32_t i = 0; i < s->count; i++) {
        a.share[i] =
            (double)broadcast_elements(b, axes[i]) / (double)broadcast_elements(b, UINT8_MAX);
        a.is_per_row[i] = !(axes[i] >> last & 1);
        for (uint32_t k = 0; k < operations[value->nodes[i].op].arity; k++)
            a.only_user[value->nodes[i].operands[k]] = uses[value->nodes[i].operands[k]]++ ? 0 : i;
    }
    return a;
}

static void find_uses(const appraiser *a, const genome *g)
{
    const graph *value = &a->space->request.problem->value;
    memset(a->used_in, 0, value->count);
    for (uint32_t i = 0; i < value->count; i++)
        for (uint32_t k = 0; k < operations[value->nodes[i].op].arity; k++)
            a->used_in[value->nodes[i].operands[k]] |= (uint8_t)(1U << g[i]);
}

static double issue_slots(const appraiser *a, const genome *g, uint32_t index)
{
    const node *nodes = a->space->request.problem->value.nodes;
    uint32_t user = a->only_user[index];
    switch (nodes[index].op) {
    case OP_INPUT:
    case OP_CAST:
    case OP_NEGATE:
        return 0;
    case OP_MULTIPLY:
        return !((nodes[user].op == OP_ADD || nodes[user].op == OP_SUBTRACT) &&
                 g[user] == g[index]);
    case OP_DIVIDE:
    case OP_SQRT:
        return a->divide_cycles;
    default:
        return 1;
    }
}

double appraise_cost(const appraiser *a, const genome *g)
{
    space *s = a->space;
    double lanes[SW_PRECISIONS];
    for (sw_precision p = 0; p < SW_PRECISIONS; p++)
        lanes[p] = s->request.functions.simd ? MAX(sw_plan_machine(s->plan)->lanes[p], 1) : 1;
    find_uses(a, g);
    double compute = 0;
    double memory = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        operation op = s->request.problem->value.nodes[i].op;
        if (op == OP_NUMBER)
            continue;
        if (op == OP_INPUT || op == OP_CAST)
            memory += a->share[i] * (double)sw_element_bytes(g[i]) * s->byte_cycles[op == OP_CAST];
        double cycles = is_elementary(op) ? space_ladder(s, i, g[i])->rungs[g[s->count + i]].cost
                                          : issue_slots(a, g, i) / lanes[g[i]];
        for (sw_precision p = 0; p < SW_PRECISIONS; p++)
            if (p != g[i] && a->used_in[i] >> p & 1)
                cycles += (lanes[p] == lanes[g[i]] ? 1 : 2) / fmin(lanes[p], lanes[g[i]]);
        compute += cycles * (a->is_per_row[i] ? a->share[i] * lanes[g[i]] : 1);
    }
    return fmax(compute, memory) + SHOWING_SHARE * fmin(compute, memory);
}

static void add_own_error(const appraiser *a, const genome *g, uint32_t index, double *errors)
{
    space *s = a->space;
    const probe_row *row = &s->probes[index];
    for (uint32_t probe = 0; probe < PROBES; probe++)
        errors[probe] += row->rounds[probe] ? row->rounding[g[index]][probe] : 0;
    if (!is_elementary(s->request.problem->value.nodes[index].op))
        return;
    const variant *v = space_ladder(s, index, g[index])->rungs[g[s->count + index]].variant;
    for (uint32_t probe = 0; probe < PROBES; probe++)
        errors[probe] += row->sensitivity[probe] *
                         (v->accuracy.absolute + v->accuracy.relative * row->size[probe]);
}

double appraise_error(const appraiser *a, const genome *g)
{
    space *s = a->space;
    const probe_row *probes = space_probes(s);
    find_uses(a, g);
    double errors[PROBES] = {0};
    for (uint32_t i = 0; i < s->count; i++) {
        bool is_number = s->request.problem->value.nodes[i].op == OP_NUMBER;
        uint32_t held_in = a->used_in[i] | (is_number ? 0 : 1U << g[i]);
        if (held_in == 0)
            continue;
        sw_precision narrowest = (sw_precision)__builtin_ctz(held_in);
        if (magnitude(s->ranges[i]) > formats[narrowest].largest)
            return INFINITY;
        for (uint32_t probe = 0; probe < PROBES && (is_number || narrowest < g[i]); probe++)
            errors[probe] += probes[i].rounding[narrowest][probe];
        if (!is_number)
            add_own_error(a, g, i, errors);
    }
    double largest = 0;
    for (uint32_t probe = 0; probe < PROBES; probe++)
        largest = MAX(largest, errors[probe]);
    return largest;
}
