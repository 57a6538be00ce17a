#include "tensor/precision/graph.h"

interval enclose_number(real_number number)
{
    return widened(exactly(number.high), (fabs(number.low) + number.radius) * SAFETY);
}

typedef struct typing {
    const graph *untyped;
    const uint8_t *precisions;
    GArray *nodes;
    uint32_t (*copies)[SW_PRECISIONS]; /* one more than the index of each node in each precision */
} typing;

static uint32_t add_copy(const typing *t, node n, uint32_t untyped, sw_precision precision)
{
    n.untyped = untyped;
    n.precision = precision;
    n.accuracy = (accuracy){.domain = {{-INFINITY, INFINITY}, {-INFINITY, INFINITY}}};
    g_array_append_val(t->nodes, n);
    t->copies[untyped][precision] = t->nodes->len;
    return t->nodes->len - 1;
}

static uint32_t copy_in(const typing *t, uint32_t untyped, sw_precision precision)
{
    const node *n = &t->untyped->nodes[untyped];
    if (t->copies[untyped][precision])
        return t->copies[untyped][precision] - 1;
    if (n->op == OP_NUMBER)
        return add_copy(t, *n, untyped, precision);
    uint32_t own = t->copies[untyped][t->precisions[untyped]] - 1;
    return add_copy(t, (node){OP_CAST, {own, own}, .where = n->where}, untyped, precision);
}

graph graph_typed(const graph *untyped, const uint8_t *precisions)
{
    g_autofree void *copies = g_malloc0_n(untyped->count, sizeof(uint32_t[SW_PRECISIONS]));
    typing t = {untyped, precisions, g_array_new(FALSE, FALSE, sizeof(node)), copies};
    for (uint32_t i = 0; i < untyped->count; i++) {
        node n = untyped->nodes[i];
        for (int k = 0; k < 2 && operations[n.op].arity > 0; k++)
            n.operands[k] = copy_in(&t, n.operands[k], precisions[i]);
        if (n.op != OP_NUMBER)
            add_copy(&t, n, i, precisions[i]);
    }
    uint32_t count = t.nodes->len;
    return (graph){(node *)g_array_free(t.nodes, FALSE), count};
}

bool scales_exactly(const graph *typed, const node *n, double *factor)
{
    for (int k = n->op == OP_DIVIDE; k < 2 && (n->op == OP_MULTIPLY || n->op == OP_DIVIDE); k++) {
        const node *operand = &typed->nodes[n->operands[k]];
        double value = round_to(n->precision, operand->number.high);
        int exponent = 0;
        *factor = n->op == OP_DIVIDE ? 1 / value : value;
        if (operand->op == OP_NUMBER && fabs(frexp(*factor, &exponent)) == 0.5 &&
            round_to(n->precision, *factor) == *factor)
            return true;
    }
    return false;
}

void graph_append_key(const graph *g, GString *key)
{
    for (const node *n = g->nodes; n < g->nodes + g->count; n++) {
        const accuracy *a = &n->accuracy;
        g_string_append_printf(key, "\n%u %u %u %u %u %d", n->op, n->operands[0], n->operands[1],
                               n->input, n->precision, n->is_condition);
        if (n->op == OP_NUMBER)
            g_string_append_printf(key, " %a %a %a", n->number.high, n->number.low,
                                   n->number.radius);
        if (is_elementary(n->op))
            g_string_append_printf(key, " %a %a %a %a %a %a %a", a->absolute, a->relative,
                                   a->logarithmic, a->domain[0].lo, a->domain[0].hi,
                                   a->domain[1].lo, a->domain[1].hi);
    }
}
