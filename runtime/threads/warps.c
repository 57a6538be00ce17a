/* A multiprocessor. Each warp waits for its loads, and the resident warps hide that for each other.
 * In a turn they run one after another, which the loose resources allow. */
#include "runtime/threads/grid.h"

enum {
    FIRST_WORDS = 256,
    RECENT_FILLS = 64,
    WORDS_AHEAD = 24,
    WARPS_AHEAD = 4,
    CACHE_LINE = 64,
    MOST_MISSES = 8
};

typedef struct warp {
    const uint32_t *next, *end;
    sim_time clock, pending;
    bool at_barrier;
} warp;

/* Room for one block. */
typedef struct berth {
    step_list *steps;
    warp *warps;
    sim_time due; /* when something next happens here; SIM_NEVER once no block is left */
    bool is_taken;
} berth;

typedef struct fill {
    uint64_t key;
    sim_time arrival, wait;
} fill;

typedef struct multiprocessor {
    grid_run *run;
    shared_levels *shared;
    lru *cache;
    loose_resource issue, requests, fills;
    sim_time busy; /* in this turn */
    sim_time horizon, end;
    uint32_t turns;
    sim_time slowest[MOST_MISSES + 1]; /* what waiting for so many loads adds to one */
    fill recent[RECENT_FILLS];
} multiprocessor;

/* Returns when the warp can go on. Writes and atomics pass the first level by, and hold the warp
 * only if the queues are long. */
static inline sim_time touch_row(multiprocessor *sm, timed_touch *touch, uint32_t row, sim_time now,
                                 uint32_t *misses)
{
    uint64_t key = key_of(touch, row);
    sim_time done = loose_book(&sm->requests, now, touch->cost.requests);
    if (touch->use == SW_READ && lru_touch(sm->cache, key, touch->cost.bytes) == 0) {
        touch->counts[SW_L1]++;
        /* It may still be on its way, for another warp. */
        const fill *last = &sm->recent[key % RECENT_FILLS];
        sim_time arrival = last->key == key ? last->arrival : 0;
        return sim_later(done, sim_earlier(arrival, now + last->wait));
    }
    sw_level level = SW_SHARED_CACHE;
    sim_time served = shared_serve(sm->shared, &touch->cost, key, now, &level);
    const level_cost *at = &touch->cost.at[level];
    touch->counts[level]++;
    done = sim_later(done, loose_book(&sm->fills, now, at->fill));
    if (touch->use == SW_READ || touch->use == SW_UPDATE) {
        *misses += level == SW_MEMORY;
        sim_time slowest = level == SW_MEMORY ? sm->slowest[MIN(*misses, MOST_MISSES)] : 0;
        done = sim_later(sim_later(done, served), now) + at->latency;
        sm->recent[key % RECENT_FILLS] = (fill){key, done, done - now};
        return done + slowest;
    }
    if (touch->use == SW_ATOMIC)
        done = sim_later(done, loose_book(&sm->shared->atomics[key % ATOMIC_ROWS].queue, now,
                                          touch->cost.atomic));
    sim_time backlog =
        sim_later(sm->shared->port.free_at, level == SW_MEMORY ? sm->shared->memory.free_at : 0);
    return sim_later(done, backlog);
}

static inline void run_warp(multiprocessor *sm, warp *w)
{
    const uint32_t *word = w->next;
    sim_time clock = w->clock;
    sim_time ready = w->pending;
    uint32_t misses = 0;
    while (word < w->end && clock < sm->horizon && !w->at_barrier) {
        timed_form *form = &sm->run->forms[*word++];
        for (timed_touch *touch = form->touches; touch < form->touches + form->touch_count; touch++)
            ready = sim_later(ready, touch_row(sm, touch, *word++, clock, &misses));
        if (form->has_work) {
            misses = 0;
            sm->busy += form->busy;
            clock = sim_later(sim_later(clock, ready) + form->latency,
                              loose_book(&sm->issue, clock, form->busy));
        }
        w->at_barrier = form->is_barrier;
    }
    w->next = word;
    w->pending = ready;
    w->clock = word < w->end ? clock : sim_later(clock, ready);
}

/* For the warp that runs next. There are spare ones after the last. */
static inline __attribute__((always_inline)) void prepare_warp(const multiprocessor *sm,
                                                               const warp *w)
{
    __builtin_prefetch(w[WARPS_AHEAD].next);
    __builtin_prefetch((const char *)w[WARPS_AHEAD].next + WORDS_AHEAD * sizeof(uint32_t));
    __builtin_prefetch((const char *)w[WARPS_AHEAD].next + CACHE_LINE);
    __builtin_prefetch(w + 2 * (size_t)WARPS_AHEAD);
    if (w->clock >= sm->horizon)
        return;
    const uint32_t *ahead = w->next;
    while (ahead < w->end && ahead < w->next + WORDS_AHEAD)
        ahead = look_ahead(sm->run, sm->cache, ahead);
}

static void start_block(multiprocessor *sm, berth *b)
{
    b->is_taken = sm->run->next_block < sm->run->grid->blocks;
    if (!b->is_taken) {
        b->due = SIM_NEVER;
        return;
    }
    steps_write(b->steps, sm->run->next_block++);
    const size_t *starts = b->steps->warp_starts;
    for (uint32_t i = 0; i < b->steps->warp_count; i++)
        b->warps[i] =
            (warp){b->steps->words + starts[i], b->steps->words + starts[i + 1], .clock = b->due};
}

static void run_block(multiprocessor *sm, berth *b)
{
    const machine *m = sm->run->machine;
    warp *end = b->warps + b->steps->warp_count;
    sim_time last = 0;
    bool has_barrier = false;
    b->due = SIM_NEVER;
    for (warp *w = b->warps; w < end; w++) {
        prepare_warp(sm, w + 1);
        run_warp(sm, w);
        if (w->next < w->end && !w->at_barrier)
            b->due = sim_earlier(b->due, w->clock);
        has_barrier |= w->at_barrier;
        last = sim_later(last, w->clock);
    }
    if (b->due != SIM_NEVER)
        return;
    sm->end = sim_later(sm->end, last);
    b->is_taken = has_barrier;
    b->due = sim_earlier(last + (has_barrier ? cycles_to_ticks(m->barrier_time)
                                             : seconds_to_ticks(m, m->block_time)),
                         SIM_TIME_LIMIT);
    for (warp *w = b->warps; has_barrier && w < end; w++)
        *w = (warp){w->next, w->end, .clock = b->due};
}

/* Returns when something next happens. */
static sim_time run_turn(multiprocessor *sm, berth *berths)
{
    sim_time due = SIM_NEVER;
    uint32_t count = sm->run->blocks_per_core;
    /* Whichever goes first finds the shortest queues, so they take turns at that. */
    for (uint32_t i = 0, first = sm->turns++ % count; i < count; i++) {
        berth *b = &berths[first + i - (first + i < count ? 0 : count)];
        while (b->due < sm->horizon) {
            if (b->is_taken)
                run_block(sm, b);
            else
                start_block(sm, b);
        }
        due = sim_earlier(due, b->due);
    }
    return due;
}

void run_warps(sw_core *core, const void *argument)
{
    grid_run *run = (grid_run *)argument;
    if (core->index != core->sim.number)
        return;
    loose_resource idle = {run->start};
    multiprocessor sm = {run,  &run->state->shared, &run->state->own[core->sim.number], idle, idle,
                         idle, .end = run->start};
    /* The largest of several exponential delays grows as the harmonic series. */
    for (uint32_t loads = 2; loads <= MOST_MISSES; loads++)
        sm.slowest[loads] =
            sm.slowest[loads - 1] +
            seconds_to_ticks(run->machine, 2 * run->machine->latency_spread / loads);
    berth *berths = launch_alloc(run, run->blocks_per_core * sizeof *berths);
    warp *warps = launch_alloc(
        run, (run->blocks_per_core * run->grid->warps + 1 + 2 * WARPS_AHEAD) * sizeof *warps);
    /* The first blocks are dealt round-robin, so a small grid is spread over the chip. */
    for (uint32_t i = 0; i < run->blocks_per_core; i++) {
        berths[i] = (berth){steps_new(run, core, sizeof(step_list), FIRST_WORDS),
                            warps + (size_t)i * run->grid->warps, .due = run->start};
        end_turn(core, run->start + i, 0);
        start_block(&sm, &berths[i]);
    }
    for (sim_time now = run->start + run->blocks_per_core, due = 0; due != SIM_NEVER;) {
        sim_time spent = sim_earlier(sm.busy, now - core->sim.clock);
        end_turn(core, now, spent);
        sm.busy -= spent;
        sm.horizon = turn_end(run, now);
        shared_begin_turn(sm.shared, run->machine, sm.horizon - TURN_TICKS);
        now = due = run_turn(&sm, berths);
        if (due != SIM_NEVER)
            now = turn_end(run, due) - TURN_TICKS;
    }
    end_turn(core, sim_later(sim_later(sm.end, sm.issue.free_at), core->sim.clock), sm.busy);
}
