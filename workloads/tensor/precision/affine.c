#include "tensor/precision/affine.h"

/* Bounds the rounding of a few operations on doubles, relative to their size. */
#define ROUNDOFF 0x1p-51

static double total_slope(const affine *form, uint32_t width)
{
    double total = 0;
    for (uint32_t k = 0; k < width; k++)
        total += fabs(form->slope[k]);
    return total;
}

void affine_from_range(affine *form, uint32_t width, interval range)
{
    form->centre = midpoint(range);
    form->rest = reach(range, form->centre) * SAFETY;
    for (uint32_t k = 0; k < width; k++)
        form->slope[k] = 0;
}

void affine_linearise(affine *form, uint32_t width, interval at_points,
                      const affine_operand *operands, uint32_t count)
{
    affine_from_range(form, width, at_points);
    for (const affine_operand *o = operands; o < operands + count; o++) {
        double gain = midpoint(o->derivative);
        double unexplained = o->form->rest + fabs(o->form->centre - o->point) +
                             ROUNDOFF * total_slope(o->form, width);
        form->rest +=
            fabs(gain) * unexplained + reach(o->derivative, gain) * reach(o->range, o->point);
        for (uint32_t k = 0; k < width; k++)
            form->slope[k] += gain * o->form->slope[k];
    }
    form->rest = form->rest * (1 + 16 * ROUNDOFF) + DBL_MIN;
}

/* A NaN or an infinity narrows nothing. */
static interval narrow(interval range, double centre, double radius, bool below, bool above)
{
    radius += ROUNDOFF * (fabs(centre) + MOST_INPUTS * radius);
    if (below && centre - radius > range.lo && centre - radius <= range.hi)
        range.lo = centre - radius;
    if (above && centre + radius < range.hi && centre + radius >= range.lo)
        range.hi = centre + radius;
    return range;
}

interval affine_narrow(const affine *form, uint32_t width, interval range)
{
    return narrow(range, form->centre, total_slope(form, width) + form->rest, true, true);
}

/* The form is `share` times the condition, whose sign is known, plus a flatter form. */
interval affine_narrow_given(const affine *form, const affine *condition, uint32_t width,
                             interval range)
{
    double along = 0;
    double length = 0;
    for (uint32_t k = 0; k < width; k++) {
        along += form->slope[k] * condition->slope[k];
        length += condition->slope[k] * condition->slope[k];
    }
    double share = along / length;
    double taken = fabs(share) * (fabs(condition->centre) + total_slope(condition, width));
    double radius = form->rest + fabs(share) * condition->rest + ROUNDOFF * taken;
    for (uint32_t k = 0; k < width; k++)
        radius += fabs(form->slope[k] - share * condition->slope[k]);
    return narrow(range, form->centre - share * condition->centre, radius, share > 0, share < 0);
}
