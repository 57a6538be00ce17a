/* A group's memory controller, which DMA and direct accesses share. It serves whole requests in
 * the order of their arrival. */
#ifndef MODELS_MEMORY_H
#define MODELS_MEMORY_H

#include "models/machine.h"
#include "swsim/core.h"

#include <math.h>

typedef struct memory_controller {
    sim_resource queue;
    sim_time busy; /* in total */
} memory_controller;

static inline sim_time memory_serve(memory_controller *memory, sim_time now, sim_time duration)
{
    memory->busy += duration;
    return sim_book(&memory->queue, now, duration);
}

/* Seconds for a whole line. */
static inline double memory_line_time(const machine *m, sw_direction direction)
{
    return fmax(direction == SW_GET ? m->line_read_time : m->line_write_time,
                (double)m->line / m->memory_peak);
}

#endif
