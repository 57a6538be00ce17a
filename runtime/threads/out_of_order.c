/* A core that runs one thread, and overlaps its misses as far as the reorder window reaches. */
#include "models/predictor.h"
#include "runtime/threads/grid.h"

enum {
    BUFFERED_WORDS = 2048,
    RETIRED_STEPS = 512,
    RECENT_UPDATES = 64,
    STEPS_AHEAD = 12
};

typedef struct update {
    uint64_t key;
    sim_time done;
} update;

typedef struct thread {
    step_list steps; /* first, so that it can be cast back */
    lru *caches;
    sim_time front;   /* when the next step can enter the window */
    sim_time filled;  /* when the path into the first level is free */
    sim_time pending; /* the end of touches that no step has waited for */
    sim_time access;  /* of the first level, by the lines that this step moves */
    sim_time busy;    /* in this turn */
    sim_time horizon;
    sim_time mispredict_time, update_latency;
    update updates[RECENT_UPDATES];
    uint32_t step_count;
    sim_time retired[RETIRED_STEPS];
    predictor guesses;
} thread;

/* The row comes from the core that had it last, and this one does nothing else meanwhile. */
static __attribute__((noinline)) sim_time add_atomically(thread *t, const timed_touch *touch,
                                                         uint64_t key, sim_time ready)
{
    atomic_row *row = &t->steps.run->state->shared.atomics[key % ATOMIC_ROWS];
    uint32_t own = t->steps.block.core->sim.number + 1;
    const level_cost *transfer = &touch->cost.at[SW_SHARED_CACHE];
    bool is_away = row->owner != own && row->owner != 0;
    sim_time held = touch->cost.atomic + (is_away ? transfer->latency + transfer->fill : 0);
    row->owner = own;
    t->busy += touch->cost.atomic;
    return sim_later(ready + held, loose_book(&row->queue, ready, held));
}

static inline sim_time load_row(thread *t, timed_touch *touch, uint64_t key, sim_time now)
{
    sw_level level = lru_touch(t->caches, key, touch->cost.bytes);
    sim_time served = now;
    if (level == SW_SHARED_CACHE)
        served = shared_serve(&t->steps.run->state->shared, &touch->cost, key, now, &level);
    touch->counts[level]++;
    const level_cost *at = &touch->cost.at[level];
    t->access += at->access;
    /* A hit in the first level does not queue behind the misses. */
    sim_time start = level == SW_L1 ? now : sim_later(t->filled, now);
    t->filled = sim_later(t->filled, start + at->fill);
    return sim_later(start + sim_later(at->fill, at->latency + at->tail), served + at->latency);
}

/* An add to a row needs the result of the last one. */
static inline sim_time after_last_update(thread *t, uint64_t key, sim_time ready)
{
    update *last = &t->updates[key % RECENT_UPDATES];
    ready = sim_later(ready, last->key == key ? last->done : 0);
    *last = (update){key, ready + t->update_latency};
    return ready;
}

static void next_turn(thread *t, sim_time now)
{
    end_turn(t->steps.block.core, now, t->busy);
    shared_begin_turn(&t->steps.run->state->shared, t->steps.run->machine, now);
    t->busy = 0;
    t->horizon = turn_end(t->steps.run, now);
}

static void run_steps(step_list *steps)
{
    thread *t = (thread *)steps;
    timed_form *forms = steps->run->forms;
    sim_time front = t->front;
    uint32_t count = t->step_count;
    sim_time retired = t->retired[count % RETIRED_STEPS];
    uint64_t mispredictions = 0;
    const uint32_t *end = steps->block.next;
    const uint32_t *ahead = steps->words;
    for (int i = 0; i < STEPS_AHEAD && ahead < end; i++)
        ahead = look_ahead(steps->run, t->caches, ahead);
    for (const uint32_t *word = steps->words; word < end;) {
        if (ahead < end)
            ahead = look_ahead(steps->run, t->caches, ahead);
        uint32_t kind = *word++;
        timed_form *form = &forms[kind];
        if (UNLIKELY(front >= t->horizon))
            next_turn(t, front);
        if (form->has_work) {
            sim_time missed = !predict(&t->guesses, kind);
            mispredictions += missed;
            t->busy += form->busy + missed * t->mispredict_time;
            front = sim_later(
                front + missed * t->mispredict_time,
                t->retired[(count + 1 - MIN(form->lookback, RETIRED_STEPS)) % RETIRED_STEPS]);
        }
        sim_time ready = sim_later(front, t->pending);
        for (timed_touch *touch = form->touches; touch < form->touches + form->touch_count;
             touch++) {
            uint64_t key = key_of(touch, *word++);
            ready = sim_later(ready, load_row(t, touch, key, front));
            if (touch->use == SW_UPDATE)
                ready = after_last_update(t, key, ready);
            if (UNLIKELY(touch->use == SW_ATOMIC))
                front = ready = add_atomically(t, touch, key, sim_later(ready, retired));
        }
        t->pending = ready;
        if (form->has_work) {
            front += sim_later(form->busy, form->access + t->access);
            t->access = 0;
            retired = t->retired[++count % RETIRED_STEPS] = sim_later(retired, ready) + form->busy;
        }
    }
    t->front = front;
    t->step_count = count;
    steps->run->mispredictions += (double)mispredictions;
}

static void finish_block(thread *t, sim_time extra)
{
    t->front =
        sim_later(sim_later(t->front, t->pending), t->retired[t->step_count % RETIRED_STEPS]) +
        extra;
    next_turn(t, t->front);
}

void run_out_of_order(sw_core *core, const void *argument)
{
    grid_run *run = (grid_run *)argument;
    const machine *m = run->machine;
    if (core->index != core->sim.number)
        return;
    thread *t = steps_new(run, core, sizeof *t, BUFFERED_WORDS);
    t->steps.drain = run_steps;
    t->caches = &run->state->own[core->sim.number];
    t->front = core->sim.clock;
    t->mispredict_time = cycles_to_ticks(m->mispredict_time);
    t->update_latency = cycles_to_ticks(m->update_latency);
    /* Each core starts with one block. Any further one takes an atomic on a shared counter. */
    bool is_dynamic = run->grid->blocks > m->cores && !run->has_serial_blocks;
    finish_block(t, 0);
    while (run->next_block < run->grid->blocks) {
        steps_write(&t->steps, run->next_block++);
        run_steps(&t->steps);
        finish_block(t, is_dynamic ? cycles_to_ticks(m->llc_latency + m->atomic_time) : 1);
    }
}
