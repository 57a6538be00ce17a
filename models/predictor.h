/* A branch predictor. It guesses a thread's next kind of step from the kinds of the last few. */
#ifndef MODELS_PREDICTOR_H
#define MODELS_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PREDICTOR_BITS = 12,
    HISTORY_SHIFT = 4, /* so that 64 bits hold 16 steps */
    CONFIDENT = 0x80
};

typedef struct predictor {
    uint64_t history;
    uint8_t guesses[1 << PREDICTOR_BITS]; /* a guess that was right survives one miss */
} predictor;

/* Returns whether it guessed `kind`, and learns it. */
static inline bool predict(predictor *p, uint32_t kind)
{
    uint8_t *guess = &p->guesses[p->history * 0x9E3779B97F4A7C15U >> (64 - PREDICTOR_BITS)];
    uint32_t old = *guess & (CONFIDENT - 1);
    bool is_right = old == kind;
    uint32_t kept = *guess & CONFIDENT ? old : kind;
    *guess = (uint8_t)(kept | (uint32_t)is_right * CONFIDENT);
    p->history = (p->history << HISTORY_SHIFT) + kind;
    return is_right;
}

#endif
