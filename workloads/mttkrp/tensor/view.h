/* The nonzeros in the order that one mode's MTTKRP walks them, and the formats that store them.
 *
 * A level is a place in that order: level 0 is the output's mode, and the last is the leaves'. A
 * slice is the nonzeros that agree in level 0, and a fibre those that agree in all but the last. */
#ifndef MTTKRP_VIEW_H
#define MTTKRP_VIEW_H

#include "mttkrp/tensor/nonzeros.h"

typedef struct view {
    nonzeros list;
    uint32_t modes[MOST_ORDER]; /* by level */
    /* The first level in which each nonzero differs from the one before. One more 0 ends them. */
    uint8_t *depths;
} view;

/* What is small enough to keep for every mode. */
typedef struct mode_summary {
    uint32_t nodes[MOST_ORDER]; /* distinct beginnings that end at each level */
    uint32_t *slice_starts;     /* and one more */
    uint32_t *slice_rows;
    uint32_t largest_slice;
} mode_summary;

typedef struct view_cache view_cache;
view_cache *view_cache_new(sw_plan *plan, const sparse_tensor *t);

/* That of the shortest mode is the tensor's own list, and stays. Another lasts until the next call
 * for a third. */
const view *view_of(view_cache *cache, uint32_t mode);
const mode_summary *summary_of(view_cache *cache, uint32_t mode);

void find_depths(view *v);

typedef enum format_kind {
    FORMAT_COO,
    FORMAT_SLICES,
    FORMAT_FIBRES,
    FORMAT_CSF,
    FORMATS
} format_kind;
#define FORMAT_CHOICES "coo|slices|fibres|csf"

/* A format is a tree of tiers. A node stores the indices of its tier's levels, and then where its
 * children end, or at a leaf the value. */
typedef struct format {
    uint32_t tiers;
    uint32_t first_level[MOST_ORDER + 1]; /* by tier, and then the order */
    uint32_t tier_of[MOST_ORDER];         /* by level */
    uint32_t bytes_from[MOST_ORDER];      /* of the nodes that a nonzero of this depth begins */
    bool is_factored;                     /* a node's row multiplies the sum of its children */
} format;

format format_of(format_kind kind, uint32_t order, sw_precision precision);
double format_bytes(const format *f, const mode_summary *s);
double format_flops(const format *f, const mode_summary *s, uint64_t rank);

#endif
