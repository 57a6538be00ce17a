/* A tiled loop described in the .cfg file: arrays that it reads and writes, and instructions. */
#ifndef LOOP_LOOP_H
#define LOOP_LOOP_H

#include "swsim/swsim.h"

enum {
    MOST_ARRAYS = 2 * SW_MAX_FAMILY
};

/* Iteration i touches `bytes` at offset + i * stride. A read also touches `halo` more items. */
typedef struct operand {
    const char *name;
    sw_direction direction;
    uint64_t bytes, stride, halo, offset;
    bool direct; /* by loads and stores to main memory, instead of DMA */
} operand;

typedef struct loop {
    uint64_t iterations, steps, tile, buffers, unroll;
    sw_family reads, writes;
    uint64_t counts[SW_OPCODES];
    bool chain, simd;
    sw_precision precision;

    const sw_machine *machine;
    operand operands[MOST_ARRAYS]; /* the reads first */
    uint32_t operand_count;
    uint64_t lanes;
    sw_loop unrolled, rolled, on_host;
} loop;

static inline uint64_t buffer_bytes(const operand *o, uint64_t iterations)
{
    return o->direct ? 0 : (iterations + o->halo) * o->bytes;
}

static inline double tile_cycles(const loop *l, uint64_t iterations)
{
    uint64_t vectors = sw_divide_up(iterations, l->lanes);
    return sw_loop_cycles(l->unrolled, vectors / l->unroll) +
           sw_loop_cycles(l->rolled, vectors % l->unroll);
}

/* operands.c */
bool read_operands(sw_plan *plan, loop *l);

/* kernel.c */
void run_loop(sw_core *host, const void *state);
void run_serial_loop(sw_core *host, const void *state);

#endif
