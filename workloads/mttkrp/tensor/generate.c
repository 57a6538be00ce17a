/* Tensors whose indices follow a power law in each mode.
 *
 * The nonzeros are dealt from the top: over the slices of the first mode, each slice's over the
 * next, and so on. A part that is full passes the rest on, so they are distinct and their number is
 * exact. Popular indices are then scattered over their mode. */
#include "mttkrp/tensor/nonzeros.h"

#include <math.h>

enum {
    KNOTS = 1 << 14,
    PROGRESS_STEP = 1 << 22
};

typedef struct mode_law {
    uint32_t size;
    uint32_t capacity; /* nonzeros that fit under one index, up to the most that there can be */
    uint64_t multiplier;
    double quantiles[KNOTS + 2];
} mode_law;

typedef struct generator {
    nonzeros *list;
    uint32_t total;
    uint64_t random;
    uint32_t indices[MOST_ORDER];
    mode_law laws[MOST_ORDER];
} generator;

/* The splitmix64 sequence, which is the same everywhere. */
static double next_uniform(uint64_t *state)
{
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (double)(int64_t)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b != 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The density is x^-skew from 1/2 to size + 1/2, so that index k has about k^-skew. */
static void tabulate(mode_law *law, double skew)
{
    double span = log(2.0 * law->size + 1);
    for (int knot = 0; knot <= KNOTS + 1; knot++) {
        double share = (double)MIN(knot, KNOTS) / KNOTS;
        double exponent =
            skew == 1 ? share * span : log1p(share * expm1((1 - skew) * span)) / (1 - skew);
        law->quantiles[knot] = fmin(expm1(exponent) / 2, law->size);
    }
    law->multiplier = (uint64_t)(law->size * 0.6180339887) + 1;
    while (common_divisor(law->multiplier, law->size) != 1)
        law->multiplier++;
}

static void add_nonzero(generator *g)
{
    nonzeros *list = g->list;
    for (uint32_t mode = 0; mode < list->order; mode++)
        list->indices[(size_t)list->count * list->order + mode] = g->indices[mode];
    if (list->values)
        list->values[list->count] = 1 + sw_test_value(list->count);
    if (++list->count % PROGRESS_STEP == 0)
        sw_progress("Generating", list->count, g->total);
}

// NOLINTNEXTLINE(misc-no-recursion): once for each mode
static void deal(generator *g, uint32_t mode, uint32_t count)
{
    const mode_law *law = &g->laws[mode];
    g_assert(law->capacity > 0);
    uint32_t rank = 0;
    uint32_t held = 0;
    double share = 0;
    for (uint32_t left = count;; left--, held++) {
        uint32_t next = law->size;
        if (left > 0) {
            /* The smallest of the draws that are left, were they all made and sorted. */
            share -= (1 - share) * expm1(log(1 - next_uniform(&g->random)) / left);
            int32_t knot = (int32_t)(share * KNOTS);
            const double *around = law->quantiles + knot;
            next =
                (uint32_t)(int32_t)(around[0] + (around[1] - around[0]) * (share * KNOTS - knot));
            next = MIN(next, law->size - 1 - (left - 1) / law->capacity);
            next = MAX(next, rank + (held == law->capacity));
        }
        if (next != rank && held > 0) {
            g->indices[mode] = (uint32_t)((rank + 1) * law->multiplier % law->size);
            if (mode + 1 == g->list->order)
                add_nonzero(g);
            else
                deal(g, mode + 1, held);
            held = 0;
        }
        if (left == 0)
            return;
        rank = next;
    }
}

const sparse_tensor *tensor_generate(sw_plan *plan, const sw_extents *dims, uint32_t count,
                                     double skew, uint64_t seed, bool has_values)
{
    sparse_tensor *t = tensor_new(plan);
    t->list = nonzeros_new(dims->rank, count, has_values);
    t->list.count = 0;
    g_autofree generator *g = g_new0(generator, 1);
    g->list = &t->list;
    g->total = count;
    g->random = seed;
    uint64_t capacity = 1;
    for (uint32_t mode = dims->rank; mode-- > 0;) {
        g->laws[mode].size = t->dims[mode] = (uint32_t)dims->size[mode];
        g->laws[mode].capacity = (uint32_t)capacity;
        capacity = MIN(capacity * dims->size[mode], MOST_NONZEROS);
        tabulate(&g->laws[mode], skew);
    }
    deal(g, 0, count);
    tensor_finish(t);
    return t;
}
