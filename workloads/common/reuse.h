/* Totals irregular direct accesses by their reuse distance, so that few operations charge them. */
#ifndef COMMON_REUSE_H
#define COMMON_REUSE_H

#include "swsim/core.h"

enum {
    REUSE_CLASSES = 65
};

/* Class k holds the bytes whose distance is at most 2^k. */
typedef struct reuse_tally {
    uint64_t bytes[REUSE_CLASSES];
} reuse_tally;

static inline void reuse_add(reuse_tally *tally, uint64_t distance, uint64_t bytes)
{
    tally->bytes[distance <= 1 ? 0 : 64 - __builtin_clzll(distance - 1)] += bytes;
}

/* The accesses are to `array`, and fill whole lines. */
void reuse_charge(sw_core *core, const reuse_tally *tally, sw_direction direction,
                  const sw_array *array);

#endif
