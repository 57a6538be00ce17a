#include "tensor/functions/menu.h"

#include "tensor/code/schedule.h"

#include <string.h>

enum {
    FEWEST_ROWS = 4,
    MOST_OPEN_ROWS = 1024,
    MOST_OPEN_PIECES = 32,
    TYPICAL_UNROLL = 6
};

#define LOOSEST_TOLERANCE 0x1p-4

typedef struct drafter {
    sw_plan *plan;
    const call *call;
    menu_options options;
    GArray *variants;
} drafter;

static double cycles_of(const drafter *d, const routine *r)
{
    row_cost cost = schedule_routine(
        d->plan, r, (loop_style){SW_WORKER, d->options.simd, .unroll = TYPICAL_UNROLL});
    double gld =
        d->options.tables != TABLES_BY_GLD || r->image->len <= sw_plan_machine(d->plan)->cache_bytes
            ? 0
            : sw_estimate_access(d->plan, SW_WORKER, SW_GET, sw_span(NULL, 0, 8), 8, NULL);
    return cost.unrolled.iteration_cycles / (double)(cost.lanes * cost.unroll) +
           gld * (double)cost.lookups;
}

/* Returns the next tolerance worth trying. */
static double add_variant(const drafter *d, recipe how, uint64_t most_bytes)
{
    g_autoptr(routine) r = routine_new();
    step_id operands[2];
    for (uint32_t k = 0; k < 2; k++)
        operands[k] = routine_add(r, (step){STEP_INPUT, d->call->precision, .index = k});
    generated made;
    if (!generate_function(r, d->call, operands, how, true, &made) || r->image->len > most_bytes)
        return how.tolerance / 16;
    r->result = made.result;
    g_array_append_vals(d->variants, &(variant){how, made.accuracy, r->image->len, cycles_of(d, r)},
                        1);
    return fmin(made.achieved, how.tolerance) / 2;
}

static void add_family(const drafter *d, recipe how, uint64_t most_bytes)
{
    double tightest = unit_roundoff(d->call->precision) / 16;
    for (how.tolerance = LOOSEST_TOLERANCE; how.tolerance > tightest;)
        how.tolerance = add_variant(d, how, most_bytes);
    how.tolerance = tightest;
    add_variant(d, how, most_bytes);
}

static void add_families(const drafter *d)
{
    menu_options o = d->options;
    if (o.tables == NO_TABLES || (o.tables == TABLES_WHERE_THEY_PAY && o.rows == 0)) {
        add_family(d, (recipe){.is_direct = true}, 0);
        add_family(d, (recipe){.is_direct = false}, 0);
    }
    if (o.tables == NO_TABLES)
        return;
    for (uint32_t rows = o.rows; rows >= FEWEST_ROWS && d->variants->len == 0; rows /= 2)
        add_family(d, (recipe){.rows = rows}, UINT64_MAX);
    bool is_pieces = d->call->op == OP_ERF;
    for (uint32_t rows = FEWEST_ROWS;
         o.rows == 0 && rows <= (is_pieces ? MOST_OPEN_PIECES : MOST_OPEN_ROWS);
         rows *= is_pieces ? 2 : 4)
        add_family(d, (recipe){.rows = rows},
                   rows == FEWEST_ROWS || o.tables == TABLES_BY_GLD ? UINT64_MAX : o.most_bytes);
}

const menu *menu_for(sw_plan *plan, const call *c, menu_options options)
{
    g_autofree char *key = g_strdup_printf(
        "tensor menu %s %u %u %a %a %a %a %u %u %zu %d", sw_machine_digest(plan).text, c->op,
        c->precision, c->domain[0].lo, c->domain[0].hi, c->domain[1].lo, c->domain[1].hi,
        options.tables, options.rows, (size_t)options.most_bytes, options.simd);
    const menu *known = sw_recall(key);
    if (known)
        return known;
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(variant));
    add_families(&(drafter){plan, c, options, variants});
    size_t bytes = sizeof(menu) + variants->len * sizeof(variant);
    menu *made = sw_plan_alloc(plan, bytes);
    for (; made->count < variants->len; made->count++)
        made->variants[made->count] = g_array_index(variants, variant, made->count);
    sw_remember(key, made, bytes);
    return made;
}
