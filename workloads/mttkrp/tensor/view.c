#include "mttkrp/tensor/view.h"

/* Up to this size, the sorted copies are kept for the baselines. */
#define MOST_KEPT_BYTES ((uint64_t)1 << 30)

struct view_cache {
    const sparse_tensor *tensor;
    const uint32_t *own_indices; /* the tensor's, which may be freed first */
    bool has_values;
    view views[MOST_ORDER];
    mode_summary summaries[MOST_ORDER];
};

static void view_cache_free(void *pointer)
{
    view_cache *cache = pointer;
    for (uint32_t mode = 0; mode < MOST_ORDER; mode++) {
        if (cache->views[mode].list.indices != cache->own_indices)
            nonzeros_clear(&cache->views[mode].list);
        g_free(cache->views[mode].depths);
        g_free(cache->summaries[mode].slice_starts);
        g_free(cache->summaries[mode].slice_rows);
    }
    g_free(cache);
}

view_cache *view_cache_new(sw_plan *plan, const sparse_tensor *t)
{
    view_cache *cache = g_new0(view_cache, 1);
    cache->tensor = t;
    cache->own_indices = t->list.indices;
    cache->has_values = sw_plan_verifying(plan);
    sw_plan_own(plan, cache, view_cache_free);
    return cache;
}

void find_depths(view *v)
{
    const nonzeros list = v->list;
    uint8_t *restrict depths = v->depths = sw_large_alloc((size_t)list.count + 1, 1);
    for (uint32_t n = 1; n < list.count; n++) {
        const uint32_t *own = indices_of(&list, n);
        const uint32_t *before = own - list.order;
        uint32_t depth = 0;
        uint32_t is_same = 1;
        for (uint32_t level = 0; level + 1 < list.order; level++)
            depth += is_same &= own[v->modes[level]] == before[v->modes[level]];
        depths[n] = (uint8_t)depth;
    }
}

const view *view_of(view_cache *cache, uint32_t mode)
{
    const sparse_tensor *t = cache->tensor;
    view *v = &cache->views[mode];
    if (v->depths)
        return v;
    uint32_t order = t->list.order;
    bool is_large =
        (uint64_t)t->list.count * order * sizeof(uint32_t) * (order - 1) > MOST_KEPT_BYTES;
    for (uint32_t other = 0; is_large && mode != t->modes[0] && other < order; other++) {
        if (other != t->modes[0]) {
            nonzeros_clear(&cache->views[other].list);
            g_clear_pointer(&cache->views[other].depths, g_free);
        }
    }
    v->list = nonzeros_part(&t->list, 0, t->list.count, cache->has_values);
    if (mode != t->modes[0])
        v->list = nonzeros_sort(v->list, false, &(sort_key){mode, t->dims[mode], 0}, 1);
    v->modes[0] = mode;
    for (uint32_t level = 1, place = 0; level < order; level++, place++) {
        place += t->modes[place] == mode;
        v->modes[level] = t->modes[place];
    }
    find_depths(v);
    return v;
}

const mode_summary *summary_of(view_cache *cache, uint32_t mode)
{
    mode_summary *s = &cache->summaries[mode];
    if (s->slice_starts)
        return s;
    const view *v = view_of(cache, mode);
    const uint8_t *end = v->depths + v->list.count;
    for (uint32_t level = 0; level < v->list.order; level++) {
        uint32_t nodes = 0;
        for (const uint8_t *depth = v->depths; depth < end; depth++)
            nodes += *depth <= level;
        s->nodes[level] = nodes;
    }
    s->slice_starts = g_new0(uint32_t, s->nodes[0] + 1);
    s->slice_rows = g_new0(uint32_t, s->nodes[0] + 1);
    for (uint32_t slice = 0, n = 0; slice < s->nodes[0]; slice++) {
        s->slice_rows[slice] = indices_of(&v->list, n)[mode];
        uint32_t size = 1 + (uint32_t)strlen((const char *)v->depths + n + 1);
        s->largest_slice = MAX(s->largest_slice, size);
        s->slice_starts[slice + 1] = n += size;
    }
    return s;
}

format format_of(format_kind kind, uint32_t order, sw_precision precision)
{
    format f = {.is_factored = kind == FORMAT_CSF};
    for (uint32_t level = 0; level < order; level++) {
        if (level == 0 || kind == FORMAT_CSF || (level == 1 && kind != FORMAT_COO) ||
            (level == order - 1 && kind == FORMAT_FIBRES))
            f.first_level[f.tiers++] = level;
        f.tier_of[level] = f.tiers - 1;
    }
    f.first_level[f.tiers] = order;
    for (uint32_t depth = 0; depth < order; depth++) {
        uint32_t tier = f.tier_of[depth];
        uint32_t words = order - f.first_level[tier] + f.tiers - 1 - tier;
        f.bytes_from[depth] =
            words * (uint32_t)sizeof(uint32_t) + (uint32_t)sw_element_bytes(precision);
    }
    return f;
}

double format_bytes(const format *f, const mode_summary *s)
{
    double bytes = 0;
    for (uint32_t depth = 0; depth < f->first_level[f->tiers]; depth++)
        bytes +=
            (double)f->bytes_from[depth] * (s->nodes[depth] - (depth ? s->nodes[depth - 1] : 0));
    return bytes;
}

double format_flops(const format *f, const mode_summary *s, uint64_t rank)
{
    uint32_t order = f->first_level[f->tiers];
    double each = 0;
    for (uint32_t level = 1; level < order; level++)
        each += 2.0 * s->nodes[level];
    return (f->is_factored ? each : (double)order * s->nodes[order - 1]) * (double)rank;
}
