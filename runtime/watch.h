/* The runtime's side of an observer. */
#ifndef RUNTIME_WATCH_H
#define RUNTIME_WATCH_H

#include "runtime/core.h"

/* Reports a call if the core is watched. The numbers are only worked out then. */
#define NOTE_CALL(core, verb, ...)                                                                 \
    do {                                                                                           \
        if (UNLIKELY((core)->watch))                                                               \
            note_call(core, &(observed_call){.numbers = {__VA_ARGS__}}, verb);                     \
    } while (0)

#define REGION_NUMBERS(core, r)                                                                    \
    array_number(core, (r)->array), (r)->offset, (r)->block, (r)->rows, (r)->row_pitch,            \
        (r)->planes, (r)->plane_pitch

struct core_watch {
    const observer *observer;
    bool reported[SIM_SLOTS]; /* tokens that the workload holds, as against the runtime's own */
    sim_time last_end[SLICE_KINDS];
    uint64_t signals;
};

void note_call(sw_core *core, observed_call *call, sw_verb verb);
uint64_t array_number(const sw_core *core, const sw_array *array);

/* For a token that is being waited for, and for compute that has just been written. */
void note_wait(sw_core *core, uint8_t slot);
void note_compute(sw_core *core, sim_time duration);

/* The first returns the signal's number. */
uint64_t note_signal(sw_core *core, sim_time stall);
void note_await(sw_core *core, uint32_t from, uint64_t count, sim_time latency);

slice slice_of(const sw_core *core, slice_kind kind, sim_time start, sim_time end);

/* For an action. */
void note_slice(sw_core *core, slice_kind kind, sim_time start, sim_time end);

#endif
