/* One launch of a grid, and what lasts from one to the next. */
#ifndef RUNTIME_THREADS_GRID_H
#define RUNTIME_THREADS_GRID_H

#include "models/hierarchy.h"
#include "runtime/group.h"

/* An array that launches have touched. Its rows have consecutive keys in the caches. */
typedef struct table {
    uint64_t address, first_key, rows;
    uint32_t row_bytes;
    uint32_t *writers; /* by row, while a launch is verified */
} table;

struct thread_state {
    shared_levels shared;
    lru own[SIM_MAX_CORES];
    uint32_t least_row_bytes; /* that the caches' tables are sized for */
    GPtrArray *tables;
    uint64_t next_key;
    /* What the launch under way holds, in case a fault ends it. */
    GPtrArray *step_lists, *blocks;
};

typedef struct timed_touch {
    uint64_t first_key;
    uint32_t shift; /* small rows share a line */
    sw_use use;
    row_cost cost;
    table *table;
    uint64_t counts[SW_LEVELS];
} timed_touch;

typedef struct timed_form {
    sim_time busy, latency, access;
    uint32_t touch_count;
    uint32_t lookback; /* steps like this one that fill the reorder window */
    bool has_work, is_barrier;
    timed_touch touches[SW_MAX_TOUCHES];
} timed_form;

typedef struct grid_run {
    const sw_grid *grid;
    const machine *machine;
    thread_state *state;
    timed_form *forms;
    uint64_t next_block;
    uint32_t blocks_per_core;
    bool has_serial_blocks; /* the host plays the only core */
    double mispredictions;
    sim_time start;
} grid_run;

static inline uint64_t key_of(const timed_touch *touch, uint32_t row)
{
    return touch->first_key + (row >> touch->shift);
}

/* Prefetches what the step at `word` will look up, and returns the next one. The tables are too
 * large for this computer's caches. */
static inline const uint32_t *look_ahead(const grid_run *run, const lru *own, const uint32_t *word)
{
    const timed_form *form = &run->forms[*word++];
    for (const timed_touch *touch = form->touches; touch < form->touches + form->touch_count;
         touch++) {
        uint64_t key = key_of(touch, *word++);
        __builtin_prefetch(lru_place(own, key), 1);
        __builtin_prefetch(lru_place(&run->state->shared.cache, key), 1);
    }
    return word;
}

/* A block's steps, as its code writes them. */
typedef struct step_list {
    sw_block block; /* first, so that it can be cast back */
    grid_run *run;
    uint64_t index;
    uint32_t *words;
    size_t room;
    void (*drain)(struct step_list *steps); /* NULL if the list grows instead */
    uint32_t warp_count;
    size_t *warp_starts;
} step_list;

/* Both give zeroed memory that lasts until the launch ends. The second starts with a step_list, and
 * has `bytes` in all. */
void *launch_alloc(const grid_run *run, size_t bytes);
void *steps_new(grid_run *run, sw_core *core, size_t bytes, size_t room);
void steps_free(void *steps);

/* Runs the code of a block. */
void steps_write(step_list *steps, uint64_t index);

/* When verifying, refuses rows that are out of range or that another block writes too. */
void steps_check(const step_list *steps);

/* Moves the core to `until`, of which it computes for `busy` and waits for the rest. Returns when
 * the other cores have done all that is earlier. */
void end_turn(sw_core *core, sim_time until, sim_time busy);

/* The end of the turn that `time` is in. */
static inline sim_time turn_end(const grid_run *run, sim_time time)
{
    return time + TURN_TICKS - (time - run->start) % TURN_TICKS;
}

/* The two kinds of core. Each takes blocks until there are none. */
void run_out_of_order(sw_core *core, const void *argument);
void run_warps(sw_core *core, const void *argument);

#endif
