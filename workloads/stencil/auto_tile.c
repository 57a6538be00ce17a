/* `tile = auto`: the tile that fits and moves the fewest lines through the busiest core. */
#include "stencil.h"

#include <math.h>

static double lines_per_core(const stencil *s, const blocking *b)
{
    double tiles = 1;
    double lines = 1;
    for (int axis = 0; axis < SW_AXES; axis++) {
        bool streamed = b->stream && axis == s->outer_axis;
        double extent =
            (double)(b->tile[axis] + (streamed ? 0 : b->steps * (s->below[axis] + s->above[axis])));
        tiles *= ceil((double)s->largest_share[axis] / (double)b->tile[axis]);
        lines *= axis < X ? extent
                          : 2 + extent * (double)s->element_bytes / (double)s->machine->line_bytes;
    }
    return ceil(tiles / s->machine->cores) * lines;
}

bool choose_tile(const stencil *s, blocking *b)
{
    const int64_t *share = s->largest_share;
    blocking candidate = *b;
    double least = INFINITY;
    for (int64_t z = 1; z < 2 * share[0]; z *= 2)
        for (int64_t y = 1; y < 2 * share[1]; y *= 2)
            for (int64_t x = s->quantum; x < 2 * share[X]; x *= 2) {
                candidate.tile[0] = sw_min(z, share[0]);
                candidate.tile[1] = sw_min(y, share[1]);
                candidate.tile[X] = sw_min(x, share[X]);
                if (fits_ldm(s, &candidate) && lines_per_core(s, &candidate) < least) {
                    least = lines_per_core(s, &candidate);
                    *b = candidate;
                }
            }
    return isfinite(least);
}
