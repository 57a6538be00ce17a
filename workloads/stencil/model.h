/* The analytic model, and the search for a blocking that it guides. */
#ifndef STENCIL_MODEL_H
#define STENCIL_MODEL_H

#include "stencil.h"

typedef struct model model;

/* Belongs to the plan. It remembers sums along each axis, which many blockings share. */
model *model_new(sw_plan *plan, const stencil *s);

/* Cycles for the whole run. The blocking must fit the scratchpad. */
double model_cycles(model *m, const blocking *b);

/* exchange_model.c: cycles for one exchange of halos that are `steps` deep. */
double exchange_cycles(const sw_plan *plan, const stencil *s, const sw_box *share, int64_t steps);

/* search.c: fills in the parts of `b` that the settings leave to "auto", if anything fits. */
void choose_blocking(sw_plan *plan, const stencil *s, blocking *b);
void propose_blockings(sw_plan *plan, const void *state);

#endif
