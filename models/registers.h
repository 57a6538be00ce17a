/* What a loop body costs in loads and stores when it has more values than registers. */
#ifndef MODELS_REGISTERS_H
#define MODELS_REGISTERS_H

#include "models/pipeline.h"

/* Returns the body as an array of loop_node, with a load before the first use of each constant
 * that has no register, and a store and a load for each other value that has none. */
GArray *allocate_registers(const loop_node *nodes, uint32_t count, uint64_t registers);

#endif
