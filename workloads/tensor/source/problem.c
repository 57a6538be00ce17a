#include "tensor/source/problem.h"

#include <string.h>

enum {
    FOLDING_BITS = 256,
    HIGHEST_PRODUCT_POWER = 1024
};

typedef struct builder {
    sw_plan *plan;
    const statement *statement;
    problem *problem;
    /* By term. */
    mpfi_t *constants;
    bool *varies;
    uint32_t *inputs; /* one more than the input's number */
    GArray *nodes;
} builder;

static real_number to_real(mpfi_srcptr value)
{
    mpfi_t rest;
    mpfi_init2(rest, FOLDING_BITS);
    real_number number = {.high = mpfi_get_d(value)};
    mpfi_sub_d(rest, value, number.high);
    number.low = mpfi_get_d(rest);
    mpfi_sub_d(rest, rest, number.low);
    number.radius = fmax(-mpfr_get_d(&rest->left, MPFR_RNDD), mpfr_get_d(&rest->right, MPFR_RNDU));
    mpfi_clear(rest);
    return number;
}

static bool is_double(mpfi_srcptr value)
{
    return mpfi_bounded_p(value) && isfinite(mpfi_get_d(value));
}

/* A power of a negative number needs a whole exponent, which settles its sign. */
static void fold_power(mpfi_ptr result, mpfi_srcptr base, mpfi_srcptr exponent)
{
    bool is_whole =
        mpfr_equal_p(&exponent->left, &exponent->right) && mpfr_integer_p(&exponent->left);
    if (!is_whole || !mpfi_is_strictly_neg(base)) {
        enclose_precisely(result, OP_POW, base, exponent);
        return;
    }
    mpfi_neg(result, base);
    mpfi_t size;
    mpfi_init2(size, FOLDING_BITS);
    enclose_precisely(size, OP_POW, result, exponent);
    mpfi_mul_si(result, size, fmod(mpfi_get_d(exponent), 2) == 0 ? 1 : -1);
    mpfi_clear(size);
}

static void fold(const builder *b, term_id id)
{
    const term *t = formula_term(b->statement->formula, id);
    mpfi_ptr value = b->constants[id];
    b->varies[id] = t->op == OP_INPUT || b->varies[t->operands[0]] || b->varies[t->operands[1]];
    if (t->op == OP_NUMBER) {
        mpfr_strtofr(&value->left, t->text, NULL, 0, MPFR_RNDD);
        mpfr_strtofr(&value->right, t->text, NULL, 0, MPFR_RNDU);
    } else if (!b->varies[id] && is_double(b->constants[t->operands[0]]) &&
               is_double(b->constants[t->operands[1]])) {
        if (t->op == OP_POW)
            fold_power(value, b->constants[t->operands[0]], b->constants[t->operands[1]]);
        else
            enclose_precisely(value, t->op, b->constants[t->operands[0]],
                              b->constants[t->operands[1]]);
    }
}

static uint32_t add_node(const builder *b, node n)
{
    for (guint i = 0; i < b->nodes->len; i++) {
        const node *other = &g_array_index(b->nodes, node, i);
        if (other->op == n.op && other->input == n.input && other->operands[0] == n.operands[0] &&
            other->operands[1] == n.operands[1] && other->number.high == n.number.high &&
            other->number.low == n.number.low && other->number.radius == n.number.radius)
            return i;
    }
    g_array_append_val(b->nodes, n);
    return b->nodes->len - 1;
}

static uint32_t apply(const builder *b, operation op, uint32_t x, uint32_t y, position where)
{
    return add_node(b, (node){op, {x, y}, .where = where});
}

static uint32_t add_number(const builder *b, real_number number, position where)
{
    return add_node(b, (node){OP_NUMBER, .number = number, .where = where});
}

/* x to the power of a multiple of one half, by squaring. */
static uint32_t add_product_power(const builder *b, uint32_t x, double exponent, position where)
{
    uint32_t whole = (uint32_t)fabs(exponent);
    bool started = fabs(exponent) > whole;
    uint32_t result = started ? apply(b, OP_SQRT, x, x, where) : x;
    for (uint32_t square = x; whole > 0; whole /= 2) {
        if (whole % 2) {
            result = started ? apply(b, OP_MULTIPLY, result, square, where) : square;
            started = true;
        }
        square = whole > 1 ? apply(b, OP_MULTIPLY, square, square, where) : square;
    }
    if (exponent > 0)
        return result;
    uint32_t one = add_number(b, (real_number){.high = 1}, where);
    return exponent < 0 ? apply(b, OP_DIVIDE, one, result, where) : one;
}

static uint32_t add_power(const builder *b, const term *t, uint32_t x, uint32_t y)
{
    node exponent = g_array_index(b->nodes, node, y);
    double twice = 2 * exponent.number.high;
    if (exponent.op == OP_NUMBER && exponent.number.low == 0 && exponent.number.radius == 0 &&
        twice == floor(twice) && fabs(twice) <= 2 * HIGHEST_PRODUCT_POWER)
        return add_product_power(b, x, exponent.number.high, t->where);
    mpfi_srcptr base = b->constants[t->operands[0]];
    if (b->varies[t->operands[0]] || !mpfi_is_strictly_pos(base))
        return apply(b, OP_POW, x, y, t->where);
    mpfi_t logarithm;
    mpfi_init2(logarithm, FOLDING_BITS);
    mpfi_log(logarithm, base);
    uint32_t scaled =
        apply(b, OP_MULTIPLY, y, add_number(b, to_real(logarithm), t->where), t->where);
    mpfi_clear(logarithm);
    return apply(b, OP_EXP, scaled, scaled, t->where);
}

static uint32_t add_term(const builder *b, term_id id, const uint32_t *node_of)
{
    const term *t = formula_term(b->statement->formula, id);
    if (!b->varies[id])
        return add_number(b, to_real(b->constants[id]), t->where);
    if (t->op == OP_INPUT)
        return add_node(b, (node){OP_INPUT, .input = b->inputs[id] - 1, .where = t->where});
    uint32_t x = node_of[t->operands[0]];
    uint32_t y = t->operands[1] ? node_of[t->operands[1]] : x;
    if (t->op == OP_POW)
        return add_power(b, t, x, y);
    if (t->op != OP_TAN)
        return apply(b, t->op, x, y, t->where);
    uint32_t sine = apply(b, OP_SIN, x, x, t->where);
    return apply(b, OP_DIVIDE, sine, apply(b, OP_COS, x, x, t->where), t->where);
}

/* The first term, in the order written, that makes a constant undefined. */
static bool refuse_constant(const builder *b, term_id id)
{
    const formula *f = b->statement->formula;
    for (int k = 0; k < 2; k++)
        if (!is_double(b->constants[formula_term(f, id)->operands[k]])) {
            id = formula_term(f, id)->operands[k];
            k = -1;
        }
    const term *t = formula_term(f, id);
    return statement_refuse(b->plan, b->statement, t->where,
                            "`%.40s` gives no number that f64 can hold\ncheck the constants",
                            t->op == OP_NUMBER ? t->text : t->where.spelling);
}

/* The nearest constant above or below an input, through any chain of comparisons. */
static double limit_of(const builder *b, term_id input, bool is_upper)
{
    const GArray *inequalities = b->statement->inequalities;
    g_autofree bool *reached = g_new0(bool, b->statement->formula->terms->len);
    reached[input] = true;
    double limit = INFINITY;
    for (int round = 0, grew = 1; grew && round <= MOST_INPUTS; round++) {
        grew = 0;
        for (guint i = 0; i < inequalities->len; i++) {
            inequality given = g_array_index(inequalities, inequality, i);
            term_id beyond = is_upper ? given.larger : given.smaller;
            if (!reached[is_upper ? given.smaller : given.larger] || reached[beyond])
                continue;
            if (b->varies[beyond])
                grew = reached[beyond] = true;
            else
                limit = fmin(limit, is_upper ? mpfr_get_d(&b->constants[beyond]->right, MPFR_RNDU)
                                             : -mpfr_get_d(&b->constants[beyond]->left, MPFR_RNDD));
        }
    }
    return is_upper ? limit : -limit;
}

static bool add_input(const builder *b, term_id id)
{
    problem *p = b->problem;
    const term *t = formula_term(b->statement->formula, id);
    if (p->input_count == MOST_INPUTS)
        return statement_refuse(b->plan, b->statement, t->where,
                                "the expression has more than the limit of %d inputs\nsplit it",
                                MOST_INPUTS);
    interval range = {limit_of(b, id, false), limit_of(b, id, true)};
    const char *key = NULL;
    for (guint i = 0; i < b->statement->inequalities->len; i++) {
        inequality given = g_array_index(b->statement->inequalities, inequality, i);
        key = given.smaller == id && given.key ? given.key : key;
    }
    if (key && !(is_bounded(range) && range.lo <= range.hi))
        return sw_refuse(
            b->plan, key,
            "%s is empty or not finite\nwrite the least value first, then the greatest", key);
    if (!is_bounded(range) || range.lo > range.hi)
        return statement_refuse(
            b->plan, b->statement, t->where,
            "the input `%.40s` has %s range\nadd a line like `range.%.40s = -1 1`", t->text,
            range.lo > range.hi ? "an empty" : "no", t->text);
    size_t size = strlen(t->text) + 1;
    p->names[p->input_count] = memcpy(sw_plan_alloc(b->plan, size), t->text, size);
    p->ranges[p->input_count] = range;
    b->inputs[id] = ++p->input_count;
    return true;
}

/* Adds the terms that are `needed`, and those that they need. */
static bool add_terms(const builder *b, bool *needed, uint32_t *node_of)
{
    const formula *f = b->statement->formula;
    for (term_id id = f->terms->len; --id > 0;)
        for (int k = 0; k < 2 && needed[id] && b->varies[id]; k++)
            needed[formula_term(f, id)->operands[k]] = true;
    for (term_id id = 1; id < f->terms->len; id++) {
        if (!needed[id])
            continue;
        if (!b->varies[id] && !is_double(b->constants[id]))
            return refuse_constant(b, id);
        if (formula_term(f, id)->op == OP_INPUT && !b->inputs[id] && !add_input(b, id))
            return false;
        node_of[id] = add_term(b, id, node_of);
        if (b->nodes->len >= MOST_NODES)
            return statement_refuse(b->plan, b->statement, formula_term(f, id)->where,
                                    "the expression passes the limit of %d operations\nsplit it",
                                    MOST_NODES);
    }
    return true;
}

static graph take_graph(const builder *b)
{
    size_t bytes = b->nodes->len * sizeof(node);
    graph taken = {sw_plan_alloc(b->plan, bytes), b->nodes->len};
    if (bytes > 0)
        memcpy(taken.nodes, b->nodes->data, bytes);
    g_array_set_size(b->nodes, 0);
    return taken;
}

static bool build_value(const builder *b, uint32_t *node_of)
{
    const statement *s = b->statement;
    g_autofree bool *needed = g_new0(bool, s->formula->terms->len);
    needed[s->result] = true;
    if (!add_terms(b, needed, node_of))
        return false;
    position where = formula_term(s->formula, s->result)->where;
    apply(b, OP_CAST, node_of[s->result], node_of[s->result], where);
    b->problem->value = take_graph(b);
    b->problem->tensor_count = b->problem->input_count;
    uint32_t calls = 0;
    for (uint32_t i = 0; i < b->problem->value.count; i++)
        calls += is_elementary(b->problem->value.nodes[i].op);
    if (calls > MOST_CALLS)
        return statement_refuse(b->plan, s, where,
                                "the expression passes the limit of %d function calls\nsplit it",
                                MOST_CALLS);
    return b->problem->tensor_count > 0 ||
           statement_refuse(b->plan, s, where, "the expression has no input\nuse a name such as x");
}

/* Whether it says more than a range does. */
static bool is_condition(const builder *b, inequality given)
{
    bool smaller_varies = b->varies[given.smaller];
    term_id varying = smaller_varies ? given.smaller : given.larger;
    return (smaller_varies && b->varies[given.larger]) ||
           (b->varies[varying] && formula_term(b->statement->formula, varying)->op != OP_INPUT);
}

static bool build_conditions(const builder *b, uint32_t *node_of)
{
    const GArray *inequalities = b->statement->inequalities;
    g_autofree bool *needed = g_new0(bool, b->statement->formula->terms->len);
    for (guint i = 0; i < inequalities->len; i++) {
        inequality given = g_array_index(inequalities, inequality, i);
        if (is_condition(b, given))
            needed[given.smaller] = needed[given.larger] = true;
    }
    if (!add_terms(b, needed, node_of))
        return false;
    for (guint i = 0; i < inequalities->len && b->nodes->len < 2 * MOST_NODES; i++) {
        inequality given = g_array_index(inequalities, inequality, i);
        if (!is_condition(b, given))
            continue;
        uint32_t margin =
            apply(b, OP_SUBTRACT, node_of[given.larger], node_of[given.smaller], (position){0});
        g_array_index(b->nodes, node, margin).is_condition = true;
    }
    b->problem->conditions = take_graph(b);
    return true;
}

bool problem_build(sw_plan *plan, const statement *s, problem *out)
{
    uint32_t count = s->formula->terms->len;
    g_autofree mpfi_t *constants = g_new(mpfi_t, count);
    g_autofree bool *varies = g_new0(bool, count);
    g_autofree uint32_t *inputs = g_new0(uint32_t, count);
    g_autofree uint32_t *node_of = g_new0(uint32_t, count);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(node));
    builder b = {plan, s, out, constants, varies, inputs, nodes};
    for (term_id id = 0; id < count; id++)
        mpfi_init2(constants[id], FOLDING_BITS);
    mpfi_set_ui(constants[NO_TERM], 0);
    for (term_id id = 1; id < count; id++)
        fold(&b, id);
    *out = (problem){.input_count = 0};
    bool built = build_value(&b, node_of) && build_conditions(&b, node_of);
    for (term_id id = 0; id < count; id++)
        mpfi_clear(constants[id]);
    return built;
}
