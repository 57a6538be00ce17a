#include "tensor/precision/proof.h"

#include <string.h>

enum {
    NODES_PER_EFFORT = 80000,
    FUNCTION_WORK = 12, /* in nodes */
    /* Giving up on trouble refuses the run, so it gets more work. */
    TROUBLE_PATIENCE = 8,
    BOXES_PER_PROBE = 16
};

#define CLOSE_ENOUGH 1.005

typedef struct box {
    double bound;
    uint64_t serial;
    trouble trouble;
    uint32_t troubled_node;
    uint32_t axis;     /* to halve along; the number of inputs if none can be */
    interval values[]; /* the inputs, then the nodes */
} box;

typedef struct search {
    const problem *problem;
    enclosure *enclosure;
    GSequence *boxes; /* the worst first */
    uint64_t made;
    double floor;
} search;

/* A pole goes before the overflow beside it. Among equals the newest goes first, which heads
 * straight for a true singularity. */
static int compare_boxes(const void *a, const void *b, void *unused)
{
    (void)unused;
    const box *first = a;
    const box *second = b;
    if (first->bound != second->bound)
        return first->bound > second->bound ? -1 : 1;
    if (first->trouble != second->trouble)
        return first->trouble < second->trouble ? -1 : 1;
    return (first->serial < second->serial) - (first->serial > second->serial);
}

/* Zero and powers of two are where derivatives and last places change. */
static double cut_point(interval side)
{
    double size = magnitude(side);
    double least = least_magnitude(side);
    if (side.lo < 0 && side.hi > 0)
        return 0;
    if (least > 0 && size > 8 * least)
        return copysign(ldexp(1, (ilogb(size) + ilogb(least) + 1) / 2), side.lo);
    if (least == 0 && size > 0 && size < 0x1p-8)
        return copysign(size * sqrt(size), side.lo + side.hi);
    return midpoint(side);
}

static uint32_t choose_axis(const search *s, const interval *sides)
{
    uint32_t width = s->problem->input_count;
    double promise[MOST_INPUTS];
    enclosure_promise(s->enclosure, promise);
    uint32_t best = width;
    for (uint32_t k = 0; k < width; k++) {
        double cut = cut_point(sides[k]);
        const interval whole = s->problem->ranges[k];
        /* A wide side can also hide that the conditions fail. */
        if (s->enclosure->active_count > 0)
            promise[k] += (sides[k].hi / 2 - sides[k].lo / 2) / (whole.hi / 2 - whole.lo / 2);
        if (sides[k].lo < cut && cut < sides[k].hi && (best == width || promise[k] > promise[best]))
            best = k;
    }
    return best;
}

static void add_box(search *s, const interval *sides, double parent_bound)
{
    const enclosure *e = s->enclosure;
    enclose_box(s->enclosure, sides);
    s->made++;
    if (e->is_excluded)
        return;
    uint32_t width = s->problem->input_count;
    box *b = g_malloc(sizeof *b + (width + e->typed->count) * sizeof(interval));
    *b = (box){e->trouble ? INFINITY : fmin(e->bound, parent_bound), s->made, e->trouble,
               e->troubled_node, choose_axis(s, sides)};
    memcpy(b->values, sides, width * sizeof *sides);
    for (uint32_t i = 0; i < e->typed->count; i++)
        b->values[width + i] = e->cells[i].range;
    g_sequence_insert_sorted(s->boxes, b, compare_boxes, NULL);
}

static void halve_worst(search *s)
{
    GSequenceIter *first = g_sequence_get_begin_iter(s->boxes);
    const box *worst = g_sequence_get(first);
    interval sides[MOST_INPUTS];
    memcpy(sides, worst->values, s->problem->input_count * sizeof *sides);
    uint32_t axis = worst->axis;
    interval side = sides[axis];
    double bound = worst->bound;
    g_sequence_remove(first);
    sides[axis] = (interval){side.lo, cut_point(side)};
    add_box(s, sides, bound);
    sides[axis] = (interval){cut_point(side), side.hi};
    add_box(s, sides, bound);
}

/* Whether even the box's middle has trouble. Otherwise its bound may raise the floor. */
static bool probe_finds_trouble(search *s, const box *b)
{
    interval middle[MOST_INPUTS];
    for (uint32_t k = 0; k < s->problem->input_count; k++)
        middle[k] = exactly(midpoint(b->values[k]));
    enclose_box(s->enclosure, middle);
    if (!s->enclosure->trouble)
        s->floor = fmax(s->floor, s->enclosure->bound);
    return s->enclosure->trouble && s->enclosure->trouble == b->trouble;
}

static uint64_t work_per_box(const problem *p, const graph *typed)
{
    uint64_t work = p->conditions.count + typed->count;
    for (uint32_t i = 0; i < typed->count; i++)
        work += is_elementary(typed->nodes[i].op) ? FUNCTION_WORK : 0;
    return work;
}

/* Returns the worst box, or NULL if none is left. */
static const box *refine(search *s, uint64_t budget, bool *is_certain)
{
    add_box(s, s->problem->ranges, INFINITY);
    for (uint64_t turn = 0; !g_sequence_is_empty(s->boxes); turn++) {
        const box *worst = g_sequence_get(g_sequence_get_begin_iter(s->boxes));
        *is_certain = worst->axis == s->problem->input_count ||
                      (turn % BOXES_PER_PROBE == 0 && probe_finds_trouble(s, worst));
        if (*is_certain || worst->bound <= CLOSE_ENOUGH * s->floor ||
            s->made > budget * (worst->trouble ? TROUBLE_PATIENCE : 1))
            return worst;
        halve_worst(s);
    }
    return NULL;
}

static void conclude(const search *s, const box *worst, proof *out)
{
    uint32_t width = s->problem->input_count;
    out->bound = worst->bound;
    out->floor = s->floor;
    out->trouble = worst->trouble;
    out->troubled_node = worst->troubled_node;
    for (uint32_t k = 0; k < width; k++)
        out->worst[k] = midpoint(worst->values[k]);
    memcpy(out->ranges, worst->values + width, s->enclosure->typed->count * sizeof(interval));
    for (GSequenceIter *it = g_sequence_get_begin_iter(s->boxes); !g_sequence_iter_is_end(it);
         it = g_sequence_iter_next(it)) {
        const box *b = g_sequence_get(it);
        for (uint32_t i = 0; i < s->enclosure->typed->count; i++)
            out->ranges[i] = hull(out->ranges[i], b->values[width + i]);
    }
}

void problem_append_key(const problem *p, GString *key)
{
    for (uint32_t k = 0; k < p->input_count; k++)
        g_string_append_printf(key, " %a %a", p->ranges[k].lo, p->ranges[k].hi);
    graph_append_key(&p->conditions, key);
    g_string_append(key, "\n");
}

const proof *prove(sw_plan *plan, const problem *p, const graph *typed, uint32_t effort)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "tensor proof %u", effort);
    problem_append_key(p, key);
    graph_append_key(typed, key);
    const proof *known = sw_recall(key->str);
    if (known)
        return known;
    size_t bytes = sizeof(proof) + typed->count * sizeof(interval);
    proof *out = sw_plan_alloc(plan, bytes);
    g_autoptr(enclosure) e = enclosure_new(p, typed);
    g_autoptr(GSequence) boxes = g_sequence_new(g_free);
    search s = {p, e, boxes, 0, 0};
    const box *worst =
        refine(&s, (uint64_t)effort * NODES_PER_EFFORT / work_per_box(p, typed), &out->is_certain);
    out->is_empty = !worst;
    if (worst)
        conclude(&s, worst, out);
    sw_remember(key->str, out, bytes);
    return out;
}
