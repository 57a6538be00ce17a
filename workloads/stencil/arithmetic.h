/* The real arithmetic, done only when verifying. */
#ifndef STENCIL_ARITHMETIC_H
#define STENCIL_ARITHMETIC_H

#include "stencil.h"

/* Points packed in a buffer. With `ring` set, only that many planes of the outer axis are held. */
typedef struct window {
    unsigned char *data;
    sw_box box;
    int64_t ring;
} window;

/* Fills `box` of `to` with one step applied to `from`. Boundary points are copied. */
void apply_step(const stencil *s, const window *from, const window *to, const sw_box *box);

/* Computes s->reference the naive way. */
bool plan_reference(sw_plan *plan, stencil *s);

/* Writes the boundary and `share`; the ghost points stay NaN until a neighbour sends them. */
void fill_array(const stencil *s, const layout *l, const sw_box *share, const sw_array *array);

void check_result(sw_core *host, const pass *p, const sw_array *array);

#endif
