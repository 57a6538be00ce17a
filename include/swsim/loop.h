/* Loop bodies: a small graph of instructions that the machine's pipeline turns into cycles. */
#ifndef SWSIM_LOOP_H
#define SWSIM_LOOP_H

#include "swsim/workload.h"

/* An instruction works on a scalar or on a whole vector: the cost is the same. */
typedef enum sw_opcode {
    SW_LOAD,
    SW_LOAD_UNALIGNED, /* a vector that does not start on a vector boundary */
    SW_STORE,
    SW_ADD,
    SW_MULTIPLY,
    SW_FMA,
    SW_CONVERT,
    SW_DIVIDE,
    SW_SQRT,
    SW_SHUFFLE,
    SW_INTEGER,
    SW_MESH_LOAD, /* an operand of sw_mesh_stream */
    SW_OPCODES
} sw_opcode;

typedef struct sw_body sw_body;
typedef uint32_t sw_value; /* the result of an instruction */
#define SW_NONE ((sw_value)0)

/* The counter and the branch are added for you. The body belongs to the plan. */
sw_body *sw_body_new(sw_plan *plan);

/* Appends an instruction. Pass SW_NONE for operands that it does not have. */
sw_value sw_emit(sw_body *body, sw_opcode opcode, sw_value a, sw_value b, sw_value c);

/* A value that never changes: held in a register if one is free, else loaded each iteration. */
sw_value sw_constant(sw_body *body);

/* A value from the previous iteration, such as a running sum. sw_carry says which one. */
sw_value sw_carried(sw_body *body);
void sw_carry(sw_body *body, sw_value carried, sw_value next);

typedef enum sw_core_kind {
    SW_WORKER,
    SW_HOST
} sw_core_kind;

/* Costs in worker-core cycles, whichever kind of core the loop is for. */
typedef struct sw_loop {
    double iteration_cycles; /* in the steady state */
    double entry_cycles;     /* each time that the loop starts */
} sw_loop;

sw_loop sw_compile(const sw_body *body, sw_core_kind kind);

static inline double sw_loop_cycles(sw_loop loop, uint64_t iterations)
{
    return iterations == 0 ? 0 : loop.entry_cycles + loop.iteration_cycles * (double)iterations;
}

#endif
