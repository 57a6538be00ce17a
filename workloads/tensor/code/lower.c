#include "tensor/code/lower.h"

typedef struct lowering {
    const graph *typed;
    routine *routine;
    step_id *steps; /* by node */
    uint32_t *uses;
} lowering;

static step_id add_step(const lowering *l, const node *n, step_kind kind, step_id a, step_id b,
                        step_id c)
{
    return routine_add(l->routine, (step){kind, n->precision, {a, b, c}, 0, 0});
}

static step_id add_constant(const lowering *l, const node *n, double value)
{
    return routine_add(
        l->routine, (step){STEP_CONSTANT, n->precision, .number = round_to(n->precision, value)});
}

/* A product that only this sum uses is fused into it. The bound holds either way. */
static step_id lower_sum(const lowering *l, const node *n)
{
    step_id x = l->steps[n->operands[0]];
    step_id y = l->steps[n->operands[1]];
    for (int k = 1; k >= 0; k--) {
        step product = *routine_step(l->routine, k == 0 ? x : y);
        if (l->typed->nodes[n->operands[k]].op != OP_MULTIPLY || l->uses[n->operands[k]] > 1)
            continue;
        step_id factor = product.operands[0];
        step_id addend = k == 0 ? y : x;
        step_id *subtracted = k == 0 ? &addend : &factor;
        if (n->op == OP_SUBTRACT)
            *subtracted = add_step(l, n, STEP_NEGATE, *subtracted, *subtracted, *subtracted);
        return add_step(l, n, STEP_FMA, factor, product.operands[1], addend);
    }
    return add_step(l, n, n->op == OP_ADD ? STEP_ADD : STEP_SUBTRACT, x, y, x);
}

static step_id lower_arithmetic(const lowering *l, const node *n)
{
    static const step_kind kinds[OPERATIONS] = {
        [OP_CAST] = STEP_CONVERT,  [OP_NEGATE] = STEP_NEGATE, [OP_ABS] = STEP_ABS,
        [OP_MIN] = STEP_MIN,       [OP_MAX] = STEP_MAX,       [OP_MULTIPLY] = STEP_MULTIPLY,
        [OP_DIVIDE] = STEP_DIVIDE, [OP_SQRT] = STEP_SQRT};
    if (n->op == OP_INPUT)
        return routine_add(l->routine, (step){STEP_INPUT, n->precision, .index = n->input});
    if (n->op == OP_NUMBER)
        return add_constant(l, n, n->number.high);
    if (n->op == OP_ADD || n->op == OP_SUBTRACT)
        return lower_sum(l, n);
    step_id x = l->steps[n->operands[0]];
    double factor = 0;
    if (n->op == OP_CAST && l->typed->nodes[n->operands[0]].precision == n->precision)
        return x;
    if (n->op == OP_DIVIDE && scales_exactly(l->typed, n, &factor))
        return add_step(l, n, STEP_MULTIPLY, x, add_constant(l, n, factor), x);
    return add_step(l, n, kinds[n->op], x, l->steps[n->operands[1]], x);
}

program *program_new(const problem *p, const design *d, bool is_draft, uint32_t *failed)
{
    g_autoptr(program) built = g_new0(program, 1);
    built->routine = routine_new();
    built->typed = graph_typed(&p->value, d->precisions);
    uint32_t count = built->typed.count;
    g_autofree step_id *steps = g_new0(step_id, count);
    g_autofree uint32_t *uses = g_new0(uint32_t, count);
    lowering l = {&built->typed, built->routine, steps, uses};
    for (const node *n = built->typed.nodes; n < built->typed.nodes + count; n++)
        for (uint32_t k = 0; k < operations[n->op].arity; k++)
            uses[n->operands[k]]++;
    for (uint32_t i = 0, calls = 0; i < count; i++) {
        node *n = &built->typed.nodes[i];
        if (n->op == OP_INPUT)
            built->storage[n->input] = n->precision;
        if (!is_elementary(n->op)) {
            steps[i] = lower_arithmetic(&l, n);
            continue;
        }
        generated *made = &built->functions[calls];
        if (!generate_function(l.routine, &d->calls[calls],
                               (step_id[]){steps[n->operands[0]], steps[n->operands[1]]},
                               d->recipes[calls], is_draft, made)) {
            if (failed)
                *failed = n->untyped;
            return NULL;
        }
        steps[i] = made->result;
        n->accuracy = made->accuracy;
        calls++;
    }
    built->routine->result = steps[count - 1];
    built->storage[p->tensor_count] = built->typed.nodes[count - 1].precision;
    return g_steal_pointer(&built);
}

void program_free(program *built)
{
    routine_free(built->routine);
    g_free(built->typed.nodes);
    g_free(built);
}
