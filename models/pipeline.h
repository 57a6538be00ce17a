/* Turns a loop body into cycles, from a core's pipes, latencies, registers and window.
 *
 * Instructions take the first free slot after their operands, oldest first. An out-of-order core
 * looks one window ahead, across iterations. For an in-order core the compiler does the looking
 * ahead, but only within an iteration: it does not pipeline the loop. */
#ifndef MODELS_PIPELINE_H
#define MODELS_PIPELINE_H

#include "models/machine.h"

enum {
    MOST_OPERANDS = 3
};

typedef enum node_kind {
    NODE_INSTRUCTION,
    NODE_CONSTANT,
    NODE_CARRIED
} node_kind;

/* Operands are indices of earlier nodes. Node 0 stands for none. A carried node's first operand
 * is the node, anywhere in the body, whose last result it takes. */
typedef struct loop_node {
    node_kind kind;
    sw_opcode opcode;
    uint32_t operands[MOST_OPERANDS];
} loop_node;

/* In the core's own cycles. */
sw_loop pipeline_schedule(const pipeline_spec *core, const loop_node *nodes, uint32_t count);

typedef struct instruction_mix {
    uint32_t instructions;
    double access_cycles;
    double least_cycles; /* if nothing depended on anything */
} instruction_mix;

instruction_mix pipeline_count(const pipeline_spec *core, const loop_node *nodes, uint32_t count);

#endif
