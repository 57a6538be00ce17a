#include "mttkrp/tensor/nonzeros.h"

enum {
    NARROWEST_DIGIT = 8,
    WIDEST_DIGIT = 18,
    AHEAD = 16,
    PROGRESS_STEP = 1 << 22
};

nonzeros nonzeros_new(uint32_t order, uint32_t count, bool has_values)
{
    return (nonzeros){order, count, sw_large_alloc(count, order * sizeof(uint32_t)),
                      has_values ? sw_large_alloc(count, sizeof(double)) : NULL};
}

void nonzeros_clear(nonzeros *list)
{
    g_clear_pointer(&list->indices, g_free);
    g_clear_pointer(&list->values, g_free);
}

nonzeros nonzeros_part(const nonzeros *list, uint32_t first, uint32_t count, bool has_values)
{
    return (nonzeros){list->order, count, list->indices + (size_t)first * list->order,
                      has_values && list->values ? list->values + first : NULL};
}

typedef struct digit {
    uint32_t mode, shift, mask;
} digit;

static inline uint32_t digit_of(digit d, const uint32_t *indices)
{
    return indices[d.mode] >> d.shift & d.mask;
}

/* Inlined with a constant order, so that a nonzero moves without a call. */
static inline __attribute__((always_inline)) void scatter(const nonzeros *from, const nonzeros *to,
                                                          digit d, uint32_t *places, uint32_t order)
{
    const uint32_t *source = from->indices;
    for (uint32_t n = 0, count = from->count; n < count; n++, source += order) {
        if (n % PROGRESS_STEP == PROGRESS_STEP - 1)
            sw_progress("Sorting", n, count);
        if (n + AHEAD < count) {
            size_t soon = places[digit_of(d, source + (size_t)AHEAD * order)];
            __builtin_prefetch(to->indices + soon * order + order - 1, 1);
            if (to->values)
                __builtin_prefetch(to->values + soon, 1);
        }
        size_t place = places[digit_of(d, source)]++;
        for (uint32_t mode = 0; mode < order; mode++)
            to->indices[place * order + mode] = source[mode];
        if (to->values)
            to->values[place] = from->values[n];
    }
}

static void sort_by_digit(const nonzeros *from, const nonzeros *to, digit d)
{
    g_autofree uint32_t *places = g_new0(uint32_t, d.mask + 2);
    for (uint32_t n = 0; n < from->count; n++)
        places[digit_of(d, indices_of(from, n)) + 1]++;
    for (uint32_t i = 1; i <= d.mask; i++)
        places[i] += places[i - 1];
    if (from->order == LEAST_ORDER)
        scatter(from, to, d, places, LEAST_ORDER);
    else
        scatter(from, to, d, places, from->order);
}

nonzeros nonzeros_sort(nonzeros list, bool may_reuse, const sort_key *keys, uint32_t key_count)
{
    uint32_t widest = CLAMP(g_bit_storage(list.count), NARROWEST_DIGIT, WIDEST_DIGIT);
    nonzeros spare = {0};
    for (uint32_t k = key_count; k-- > 0;) {
        uint32_t end = MAX(g_bit_storage(keys[k].size - 1), keys[k].ignored_bits + 1);
        for (uint32_t shift = keys[k].ignored_bits, bits = 0; shift < end; shift += bits) {
            bits = (uint32_t)sw_divide_up(end - shift, sw_divide_up(end - shift, widest));
            nonzeros sorted =
                spare.indices ? spare : nonzeros_new(list.order, list.count, list.values != NULL);
            sort_by_digit(&list, &sorted, (digit){keys[k].mode, shift, (1U << bits) - 1});
            spare = may_reuse ? list : (nonzeros){0};
            list = sorted;
            may_reuse = true;
        }
    }
    nonzeros_clear(&spare);
    return list;
}

static bool is_sorted_by_modes(const nonzeros *list)
{
    for (uint32_t n = 1; n < list->count; n++) {
        const uint32_t *own = indices_of(list, n);
        const uint32_t *before = own - list->order;
        uint32_t mode = 0;
        while (mode + 1 < list->order && own[mode] == before[mode])
            mode++;
        if (own[mode] < before[mode])
            return false;
    }
    return true;
}

static void sum_duplicates(sparse_tensor *t)
{
    nonzeros *list = &t->list;
    uint32_t kept = 1;
    for (uint32_t n = 1; n < list->count; n++) {
        const uint32_t *own = indices_of(list, n);
        uint32_t *last = list->indices + (size_t)(kept - 1) * list->order;
        uint32_t difference = 0;
        for (uint32_t mode = 0; mode < list->order; mode++)
            difference |= own[mode] ^ last[mode];
        if (difference != 0 && kept++ == n)
            continue;
        if (difference != 0)
            memcpy(last + list->order, own, list->order * sizeof *own);
        if (list->values)
            list->values[kept - 1] = list->values[n] + (difference ? 0 : list->values[kept - 1]);
    }
    t->duplicates = list->count - kept;
    list->count = kept;
}

void tensor_finish(sparse_tensor *t)
{
    uint32_t order = t->list.order;
    for (uint32_t mode = 0; mode < order; mode++) {
        uint32_t place = mode;
        for (; place > 0 && t->dims[t->modes[place - 1]] > t->dims[mode]; place--)
            t->modes[place] = t->modes[place - 1];
        t->modes[place] = mode;
    }
    /* Most files are in the order of their modes, which may be right for the last keys. */
    uint32_t key_count = order;
    if (is_sorted_by_modes(&t->list))
        for (key_count--; key_count > 0 && t->modes[key_count - 1] < t->modes[key_count];)
            key_count--;
    sort_key keys[MOST_ORDER];
    for (uint32_t k = 0; k < key_count; k++)
        keys[k] = (sort_key){t->modes[k], t->dims[t->modes[k]], 0};
    t->list = nonzeros_sort(t->list, true, keys, key_count);
    sum_duplicates(t);
}

static void tensor_free(void *t)
{
    nonzeros_clear(&((sparse_tensor *)t)->list);
    g_free(t);
}

sparse_tensor *tensor_new(sw_plan *plan)
{
    sparse_tensor *t = g_new0(sparse_tensor, 1);
    sw_plan_own(plan, t, tensor_free);
    return t;
}
