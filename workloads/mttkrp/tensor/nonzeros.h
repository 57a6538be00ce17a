/* A sparse tensor as a list of nonzeros, and the sorting of such lists. */
#ifndef MTTKRP_NONZEROS_H
#define MTTKRP_NONZEROS_H

#include "swsim/swsim.h"

#include <glib.h>

enum {
    LEAST_ORDER = 3,
    MOST_ORDER = SW_MAX_RANK,
    MOST_NONZEROS = 1 << 28,
    LONGEST_MODE = 1 << 30
};

typedef struct nonzeros {
    uint32_t order, count;
    uint32_t *indices; /* each nonzero's together, by mode, from 0 */
    double *values;    /* NULL if only the structure is held */
} nonzeros;

static inline const uint32_t *indices_of(const nonzeros *list, uint32_t n)
{
    return list->indices + (size_t)n * list->order;
}

nonzeros nonzeros_new(uint32_t order, uint32_t count, bool has_values);
void nonzeros_clear(nonzeros *list);

/* The part from `first` on. It shares the list's memory. */
nonzeros nonzeros_part(const nonzeros *list, uint32_t first, uint32_t count, bool has_values);

/* Indices below `size` in one mode, without their lowest `ignored_bits`. */
typedef struct sort_key {
    uint32_t mode, size, ignored_bits;
} sort_key;

/* A stable sort by several keys, the most significant first. The result has its own memory, and
 * takes that of `list` if `may_reuse`. */
nonzeros nonzeros_sort(nonzeros list, bool may_reuse, const sort_key *keys, uint32_t key_count);

typedef struct sparse_tensor {
    /* Distinct, and sorted by `modes`. */
    nonzeros list;
    uint32_t dims[MOST_ORDER];
    uint32_t modes[MOST_ORDER]; /* from the shortest to the longest */
    uint32_t duplicates;
    bool has_header;
    uint32_t bases[MOST_ORDER]; /* a file's first index */
} sparse_tensor;

/* Sorts a tensor whose list and dims are filled in, and sums its duplicates. */
void tensor_finish(sparse_tensor *t);

/* Both belong to the plan. The first is NULL, with the plan refused, if the file is bad. */
const sparse_tensor *frostt_read(sw_plan *plan, const char *path);
const sparse_tensor *tensor_generate(sw_plan *plan, const sw_extents *dims, uint32_t count,
                                     double skew, uint64_t seed, bool has_values);

void frostt_write(sw_plan *plan, const sparse_tensor *t, const char *path);

sparse_tensor *tensor_new(sw_plan *plan);

#endif
