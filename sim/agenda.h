/* A tournament tree that says which core acts next: the earliest, then the lowest-numbered. */
#ifndef SIM_AGENDA_H
#define SIM_AGENDA_H

#include "sim/time.h"

#include <stddef.h>

enum {
    SIM_CORE_BITS = 8,
    SIM_MAX_CORES = 1 << SIM_CORE_BITS
};

#define SIM_OFF_AGENDA (UINT64_MAX >> SIM_CORE_BITS)

typedef uint64_t sim_entry; /* the time above the core number, so one comparison orders both */

typedef struct sim_agenda {
    size_t leaves;
    sim_entry node[2 * SIM_MAX_CORES]; /* node[1] is the root */
} sim_agenda;

static inline sim_time sim_entry_time(sim_entry entry)
{
    return entry >> SIM_CORE_BITS;
}

static inline uint32_t sim_entry_core(sim_entry entry)
{
    return (uint32_t)(entry & (SIM_MAX_CORES - 1));
}

static inline void sim_agenda_init(sim_agenda *agenda, uint32_t cores)
{
    for (agenda->leaves = 1; agenda->leaves < cores;)
        agenda->leaves *= 2;
    for (size_t i = 0; i < 2 * agenda->leaves; i++)
        agenda->node[i] = UINT64_MAX;
}

static inline sim_entry sim_agenda_first(const sim_agenda *agenda)
{
    return agenda->node[1];
}

/* Moves a core to `time`, which is at most SIM_OFF_AGENDA, and returns the new first entry. */
static inline sim_entry sim_agenda_set(sim_agenda *agenda, uint32_t core, sim_time time)
{
    sim_entry own = time << SIM_CORE_BITS | core;
    size_t i = agenda->leaves + core;
    agenda->node[i] = own;
    /* The best of the other cores is found apart from `own`, which usually loses. Behind a
     * predicted branch the processor can then start on the next core before `time` is known. */
    sim_entry rival = UINT64_MAX;
#pragma GCC unroll 8
    for (int level = 0; level < SIM_CORE_BITS && i > 1; level++) {
        rival = sim_earlier(rival, agenda->node[i ^ 1]);
        i /= 2;
        agenda->node[i] = sim_earlier(own, rival);
    }
    if (__builtin_expect_with_probability(rival < own, 1, 0.999))
        return rival;
    __asm__ volatile(""); /* keeps that a branch */
    return own;
}

#endif
