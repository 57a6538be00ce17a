/* Threads that reach memory through caches, on a CPU, a GPU or a manycore's host.
 *
 * A kernel is a grid of blocks. A block's code lists the steps of its threads, and each step names
 * the rows that it touches, so the caches see the real addresses. docs/machines.md has the model.
 */
#ifndef SWSIM_THREADS_H
#define SWSIM_THREADS_H

#include "swsim/core.h"

/* The instructions of a step, when every load hits the nearest cache. */
typedef struct sw_work {
    double busy_cycles;    /* for which they hold the core */
    double latency_cycles; /* for which they hold a warp */
    double access_cycles;  /* for which its loads and stores hold the first level */
    uint32_t instructions;
} sw_work;

/* A CPU's serial code runs on a core like the others, so there the kind makes no difference. */
sw_work sw_compile_work(const sw_body *body, sw_core_kind kind);

typedef enum sw_use {
    SW_READ,
    SW_WRITE,
    SW_UPDATE,
    SW_ATOMIC /* an atomic add to each element */
} sw_use;

typedef enum sw_pattern {
    SW_SCATTERED,  /* a thread, or the lanes of a warp side by side, touch a whole row */
    SW_SEQUENTIAL, /* the same, in an order that a CPU's prefetcher follows */
    SW_BY_LANE     /* one lane of a warp walks the row alone, so nothing is coalesced */
} sw_pattern;

/* Rows are cached whole. All the touches of an array have the same `row_bytes`. */
typedef struct sw_touch {
    const sw_array *array;
    uint32_t row_bytes, element_bytes;
    sw_use use;
    sw_pattern pattern;
} sw_touch;

enum {
    SW_MAX_TOUCHES = 8,
    SW_MAX_FORMS = 32
};

/* A kind of step. One without instructions only starts its touches, and the next waits for them. */
typedef struct sw_form {
    sw_work work;
    bool is_barrier; /* ends when every warp of the block has come to one, or has finished */
    uint32_t touch_count;
    sw_touch touches[SW_MAX_TOUCHES];
} sw_form;

/* Where a block's code writes its steps. */
typedef struct sw_block {
    uint32_t *next, *end;
    const sw_form *forms;
    sw_core *core;
} sw_block;

void sw_make_room(sw_block *block);

/* Adds a step, and returns the place for the row of each of its touches. */
static inline uint32_t *sw_step(sw_block *block, uint32_t form)
{
    if (__builtin_expect(block->next >= block->end, 0))
        sw_make_room(block);
    uint32_t *rows = block->next + 1;
    *block->next = form;
    block->next = rows + block->forms[form].touch_count;
    return rows;
}

/* On a GPU, the steps that follow are the block's next warp's. */
void sw_next_warp(sw_block *block);

typedef struct sw_grid {
    const sw_form *forms;
    uint32_t form_count;
    uint64_t blocks; /* they go to the cores in order, as those have room */
    /* No bytes move. When verifying, this does the arithmetic on the arrays' `data`, and it is a
     * fault if two blocks write a row and either does so without atomics. */
    void (*code)(sw_block *block, uint64_t index, const void *context);
    const void *context;
    /* Of a block on a GPU. They decide how many a multiprocessor holds. */
    uint32_t warps;
    uint64_t scratchpad_bytes;
} sw_grid;

typedef enum sw_level {
    SW_L1,
    SW_L2, /* a core's own; a GPU has none */
    SW_SHARED_CACHE,
    SW_MEMORY,
    SW_LEVELS
} sw_level;

typedef struct sw_grid_counts {
    double bytes[SW_LEVELS]; /* by where they were found */
    double mispredictions;
} sw_grid_counts;

/* Host only. Runs a kernel to its end. The caches keep their contents for the next one. On a
 * manycore machine, the host runs it alone, and only in `run_serial`. */
sw_grid_counts sw_launch(sw_core *host, const sw_grid *kernel);

/* Host only. Runs `phase` without counting it, to fill the caches as an earlier iteration would. */
void sw_warm_up(sw_core *host, sw_phase *phase, const void *argument);

#endif
