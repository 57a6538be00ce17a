#include "tensor/code/schedule.h"

typedef struct scheduler {
    sw_plan *plan;
    const routine *routine;
    loop_style style;
    const bool *live;
    bool *varies; /* by step: along a row */
    /* Of the body under way. */
    bool is_setup;
    sw_body *body;
    uint64_t elements;
    sw_value *values; /* `elements` places for each step, of which its vectors use the first */
} scheduler;

static uint64_t lanes_of(const scheduler *s, sw_precision precision)
{
    return s->style.simd && !s->is_setup ? sw_plan_machine(s->plan)->lanes[precision] : 1;
}

static sw_value *vectors_of(const scheduler *s, step_id id)
{
    return &s->values[id * s->elements];
}

static sw_value emit(const scheduler *s, sw_opcode opcode, sw_value a, sw_value b)
{
    return sw_emit(s->body, opcode, a, b, SW_NONE);
}

/* Bit operations on vectors take the floating-point pipe, as shuffles do. */
static sw_value emit_bits(const scheduler *s, int count, sw_value a, sw_value b)
{
    for (int i = 0; i < count; i++)
        a = emit(s, s->style.simd && !s->is_setup ? SW_SHUFFLE : SW_INTEGER, a,
                 i == count - 1 ? b : SW_NONE);
    return a;
}

static sw_value emit_step(const scheduler *s, const step *st, sw_value a, sw_value b, sw_value c)
{
    bool is_split =
        s->style.rows_are_packed && s->style.row_length % lanes_of(s, st->precision) != 0;
    switch (st->kind) {
    case STEP_INPUT:
        return emit(s, is_split ? SW_LOAD_UNALIGNED : SW_LOAD, SW_NONE, SW_NONE);
    case STEP_NEGATE: /* the instruction that uses it has a negated form */
        return a;
    case STEP_MULTIPLY:
        return emit(s, SW_MULTIPLY, a, b);
    case STEP_FMA:
        return sw_emit(s->body, SW_FMA, a, b, c);
    case STEP_DIVIDE:
    case STEP_SQRT:
        return emit(s, st->kind == STEP_SQRT ? SW_SQRT : SW_DIVIDE, a, b);
    case STEP_ABS:
    case STEP_COPYSIGN:
        return emit_bits(s, 1, a, b);
    case STEP_SELECT:
        return sw_emit(s->body, SW_SHUFFLE, a, b, c);
    case STEP_FLIP:
        return emit_bits(s, 2, b, a);
    case STEP_SCALE:
        return emit_bits(s, st->number > 1 ? 3 : 2, b, a);
    case STEP_EXPONENT:
        return emit(s, SW_CONVERT, emit_bits(s, 2, a, SW_NONE), SW_NONE);
    case STEP_MANTISSA:
        return emit_bits(s, 3, a, a);
    default:
        return emit(s, SW_ADD, a, b);
    }
}

/* Where the two precisions differ in lanes, each of the wider vectors is also packed or unpacked.
 */
static void emit_conversion(const scheduler *s, step_id id)
{
    const step *st = routine_step(s->routine, id);
    uint64_t from = lanes_of(s, routine_step(s->routine, st->operands[0])->precision);
    uint64_t to = lanes_of(s, st->precision);
    for (uint64_t element = 0; element < s->elements; element += MIN(from, to)) {
        sw_value source = vectors_of(s, st->operands[0])[element / from];
        sw_value *target = &vectors_of(s, id)[element / to];
        sw_value converted =
            emit(s, SW_CONVERT, from > to ? emit(s, SW_SHUFFLE, source, SW_NONE) : source, SW_NONE);
        *target = *target ? emit(s, SW_SHUFFLE, *target, converted) : converted;
    }
}

static bool is_in_body(const scheduler *s, step_id id)
{
    return s->live[id] && routine_step(s->routine, id)->kind != STEP_CONSTANT &&
           s->varies[id] != s->is_setup;
}

/* There is no gather instruction: each lane's row number is taken out of the vector, and each of
 * that row's entries is loaded and put into its own. */
static void emit_lookups(const scheduler *s, step_id first)
{
    const step *st = routine_step(s->routine, first);
    step_id columns[MOST_NODES];
    uint32_t count = 0;
    for (step_id id = first; id < s->routine->steps->len && count < MOST_NODES; id++) {
        const step *other = routine_step(s->routine, id);
        if (is_in_body(s, id) && other->kind == STEP_LOOKUP && other->index == st->index &&
            other->operands[0] == st->operands[0])
            columns[count++] = id;
    }
    uint64_t lanes = lanes_of(s, st->precision);
    for (uint64_t vector = 0; vector < sw_divide_up(s->elements, lanes); vector++) {
        sw_value addresses = emit_bits(s, 2, vectors_of(s, st->operands[0])[vector], SW_NONE);
        for (uint64_t lane = 0; lane < lanes; lane++) {
            sw_value address = lanes > 1 ? emit(s, SW_SHUFFLE, addresses, SW_NONE) : addresses;
            for (uint32_t k = 0; k < count; k++) {
                sw_value *target = &vectors_of(s, columns[k])[vector];
                sw_value entry = emit(s, SW_LOAD, address, SW_NONE);
                *target = *target ? emit(s, SW_SHUFFLE, *target, entry) : entry;
            }
        }
    }
}

/* What the body does not compute is a constant to it, made when first used. */
static void provide_operands(const scheduler *s, const step *st)
{
    for (uint32_t k = 0; k < step_arity(st); k++) {
        sw_value *vectors = vectors_of(s, st->operands[k]);
        sw_value held = vectors[0] ? SW_NONE : sw_constant(s->body);
        for (uint64_t i = 0; held && i < s->elements; i++)
            vectors[i] = held;
    }
}

/* The strands of an unrolled loop take turns, step by step. */
static sw_loop compile(scheduler *s, uint64_t elements)
{
    const routine *r = s->routine;
    g_autofree sw_value *values = g_new0(sw_value, r->steps->len * elements);
    s->body = sw_body_new(s->plan);
    s->elements = elements;
    s->values = values;
    for (step_id id = 0; id <= r->result; id++) {
        const step *st = routine_step(r, id);
        if (!is_in_body(s, id) || vectors_of(s, id)[0])
            continue;
        provide_operands(s, st);
        if (st->kind == STEP_LOOKUP)
            emit_lookups(s, id);
        else if (st->kind == STEP_CONVERT)
            emit_conversion(s, id);
        else
            for (uint64_t i = 0; i < sw_divide_up(elements, lanes_of(s, st->precision)); i++)
                vectors_of(s, id)[i] =
                    emit_step(s, st, vectors_of(s, st->operands[0])[i],
                              vectors_of(s, st->operands[1])[i], vectors_of(s, st->operands[2])[i]);
    }
    uint64_t stores = sw_divide_up(elements, lanes_of(s, routine_step(r, r->result)->precision));
    for (uint64_t i = 0; i < stores && !s->is_setup; i++)
        emit(s, SW_STORE, vectors_of(s, r->result)[i], SW_NONE);
    return sw_compile(s->body, s->style.core);
}

static void choose_unroll(scheduler *s, row_cost *cost)
{
    static const uint64_t factors[] = {2, 3, 4, 6, 8};
    cost->unroll = MAX(s->style.unroll, 1);
    cost->unrolled = cost->unroll == 1 ? cost->rolled : compile(s, cost->lanes * cost->unroll);
    for (size_t i = 0; i < G_N_ELEMENTS(factors) && s->style.unroll == 0; i++) {
        row_cost trial = *cost;
        trial.unroll = factors[i];
        trial.unrolled = compile(s, cost->lanes * trial.unroll);
        if (row_cycles(&trial, s->style.row_length) < row_cycles(cost, s->style.row_length))
            *cost = trial;
    }
}

row_cost schedule_routine(sw_plan *plan, const routine *r, loop_style style)
{
    g_autofree bool *live = routine_live_steps(r);
    g_autofree bool *varies = g_new0(bool, r->steps->len);
    scheduler s = {plan, r, style, live, .varies = varies};
    row_cost cost = {.lanes = lanes_of(&s, routine_step(r, r->result)->precision)};
    bool has_setup = false;
    for (step_id id = 0; id <= r->result; id++) {
        const step *st = routine_step(r, id);
        varies[id] = st->kind == STEP_INPUT && !(style.fixed_inputs >> st->index & 1);
        for (uint32_t k = 0; k < step_arity(st); k++)
            varies[id] |= varies[st->operands[k]];
        if (!live[id] || st->kind == STEP_CONSTANT)
            continue;
        has_setup |= !varies[id];
        cost.lanes = MAX(cost.lanes, varies[id] ? lanes_of(&s, st->precision) : 1);
        *(varies[id] ? &cost.lookups : &cost.setup_lookups) += st->kind == STEP_LOOKUP;
    }
    cost.rolled = compile(&s, cost.lanes);
    choose_unroll(&s, &cost);
    s.is_setup = true;
    cost.setup_cycles = has_setup ? sw_loop_cycles(compile(&s, 1), 1) : 0;
    return cost;
}
