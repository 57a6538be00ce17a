/* What an MTTKRP is to do, and the state of one mode's while it runs. */
#ifndef MTTKRP_JOB_H
#define MTTKRP_JOB_H

#include "mttkrp/tensor/view.h"

typedef enum strategy {
    STRATEGY_STATIC,
    STRATEGY_DYNAMIC,
    STRATEGY_FIBRES,
    STRATEGY_BALANCED,
    /* The ladder of a GPU. */
    STRATEGY_ATOMIC,
    STRATEGY_BLOCK,
    STRATEGY_COALESCED,
    STRATEGY_SHARED,
    STRATEGY_WARP
} strategy;
#define STRATEGY_CHOICES "static|dynamic|fibres|balanced|atomic|block|coalesced|shared|warp"

typedef enum fetch_kind {
    FETCH_DIRECT,
    FETCH_ROWS,
    FETCH_CACHE,
    FETCH_TILES
} fetch_kind;

typedef enum conflict_rule {
    CONFLICTS_COPIES,
    CONFLICTS_ATOMICS
} conflict_rule;

enum {
    MOST_RANK = 1024,
    MOST_CORES = 256
};

/* The instructions of each kind of step. */
typedef struct step_works {
    sw_work tiers[MOST_ORDER]; /* a node's. The first one's ends with the store of its row */
    sw_work clear, add;        /* of one row */
    sw_work load;              /* of a word that what follows needs */
    sw_work lane_leaf, lane_fibre;
} step_works;

/* What the reported run finds. */
typedef struct findings {
    double cycles[MOST_ORDER], norms[MOST_ORDER], imbalance[MOST_ORDER];
    sw_grid_counts counts;
} findings;

typedef struct job {
    const sparse_tensor *tensor;
    view_cache *views;
    uint32_t first_mode, end_mode;
    uint64_t rank, chunk;
    sw_precision precision;
    uint32_t row_bytes;
    format_kind kind;
    format format;
    strategy strategy;
    fetch_kind fetch;
    conflict_rule conflicts;
    uint32_t cores, warps; /* the second is a block's, on a GPU */
    step_works works;
} job;

/* COO is one list for all modes, unless the strategy needs slices or the machine lacks atomics. */
static inline bool uses_one_list(const job *j)
{
    return j->kind == FORMAT_COO && j->fetch == FETCH_DIRECT &&
           (j->strategy == STRATEGY_BALANCED || j->strategy == STRATEGY_ATOMIC);
}

/* A slice that several parts share. All but the first of them begin inside it. */
typedef struct split_slice {
    uint32_t row, second_part, later_parts;
} split_slice;

typedef struct partition {
    GArray *starts; /* of each part's nonzeros, and then their end. No part is empty */
    GArray *splits;
    uint32_t parts;
} partition;

static inline uint32_t part_start(const partition *p, uint64_t part)
{
    return g_array_index(p->starts, uint32_t, part);
}

typedef struct mode_run {
    const job *job;
    view view;
    const mode_summary *summary;
    bool is_scattered; /* the list is not sorted by the output's mode */
    partition partition;
    const sw_array *factors; /* by mode */
    const sw_array *output, *stored;
    const sw_array *copies;    /* of the output, or of its split rows */
    uint32_t done[MOST_CORES]; /* nonzeros, by core */
    const char *stage;
    uint64_t begun;
} mode_run;

/* Counts nonzeros that a core is about to do. */
static inline void note_progress(mode_run *run, uint32_t count)
{
    enum {
        PROGRESS_BITS = 20
    };
    const job *j = run->job;
    uint64_t all = run->view.list.count;
    if (run->begun >> PROGRESS_BITS != (run->begun + count) >> PROGRESS_BITS)
        sw_progress(run->stage, (run->view.modes[0] - j->first_mode) * all + run->begun,
                    (j->end_mode - j->first_mode) * all);
    run->begun += count;
}

void partition_init(mode_run *run);
void partition_clear(partition *p);

/* Every mode of the job, with its check when verifying. */
void run_job(sw_core *host, const job *j, findings *found);

void compile_steps(sw_plan *plan, job *j, sw_core_kind kind);

#endif
