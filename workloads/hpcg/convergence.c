#include "hpcg/convergence.h"

#include "hpcg/plain.h"

#include <inttypes.h>
#include <math.h>

/* Runs `least` iterations, and then more until the residual is at most `target`. */
static uint64_t iterate(const problem *p, bool by_colours, uint64_t least, double target,
                        double *residuals)
{
    plain numbers;
    plain_init(&numbers, p, by_colours, true);
    solver s = {p, plain_perform, .context = &numbers};
    solver_start(&s);
    uint64_t done = 0;
    for (double lowest = INFINITY;
         done < least || (lowest > target && done < MOST_ITERATION_FACTOR * least); done++)
        lowest = fmin(lowest, residuals[done] = solver_iterate(&s, done));
    plain_clear(&numbers);
    return done;
}

const convergence *converge_by_colours(sw_plan *plan, const problem *p, const char *name,
                                       uint64_t iterations)
{
    g_autofree char *key = g_strdup_printf("hpcg convergence %" PRIu64 " %s", iterations, name);
    const convergence *known = sw_recall(key);
    if (known)
        return known;
    size_t bytes = sizeof(convergence) + MOST_ITERATION_FACTOR * iterations * sizeof(double);
    convergence *found = sw_plan_alloc(plan, bytes);
    iterate(p, false, iterations, INFINITY, found->residuals);
    double target = found->residuals[iterations - 1];
    uint64_t done = iterate(p, true, iterations, target, found->residuals);
    for (uint64_t i = 0; i < done; i++)
        found->is_reached |= found->residuals[i] <= target;
    found->iterations = found->is_reached ? done : iterations;
    sw_remember(key, found, bytes);
    return found;
}
