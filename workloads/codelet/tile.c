/* The tile of a generated graph, if none is given. */
#include "codelet/tasks.h"

#include <math.h>

enum {
    MOST_TASKS = 1 << 18, /* more would gain little, and be slow to simulate */
    CHOLESKY_TILES_HELD = 4,
    DATA_HANDLINGS = 6 /* with a get and a put, a task waits about so many times as long */
};

#define MOST_HOST_LOAD 0.8 /* tasks do not come evenly */

typedef struct outline {
    double tasks, levels, flops; /* the last is a whole task's */
} outline;

static outline outline_of(const generator_keys *keys, double tile)
{
    const sw_extents *shape = &keys->shape;
    double last = (double)shape->size[shape->rank - 1];
    double side = ceil(last / tile);
    if (keys->kind == GRAPH_CHOLESKY)
        return (outline){side * (side + 1) * (side + 2) / 6, 2 * side - 1, 2 * pow(tile, 3)};
    if (keys->kind == GRAPH_FORKJOIN) {
        double stages = shape->rank == 1 ? 1 : (double)shape->size[0];
        return (outline){stages * side, stages, keys->flops * tile};
    }
    outline o = {1, 1, keys->flops};
    for (uint32_t axis = 0; axis < shape->rank; axis++) {
        double size = (double)shape->size[axis];
        o.tasks *= ceil(size / tile);
        o.levels += ceil(size / tile) - 1;
        o.flops *= fmin(tile, size);
    }
    return o;
}

uint64_t usual_tile(const sw_plan *plan, const generator_keys *keys)
{
    const sw_machine *m = sw_plan_machine(plan);
    sw_array flag = {"flag", .bytes = sizeof(uint64_t)};
    /* A completion and a dispatch. A task waits for about as long, whoever schedules it. */
    double handling = 2 * sw_estimate_access(plan, SW_HOST, SW_GET, sw_span(&flag, 0, flag.bytes),
                                             flag.bytes, NULL);
    uint64_t longest = 1;
    for (uint32_t axis = keys->kind == GRAPH_FORKJOIN ? keys->shape.rank - 1 : 0;
         axis < keys->shape.rank; axis++)
        longest = MAX(longest, keys->shape.size[axis]);
    uint64_t best = 0;
    double least = INFINITY;
    for (uint64_t tile = 1; tile <= longest; tile += sw_divide_up(tile, 8)) {
        outline o = outline_of(keys, (double)tile);
        if (o.tasks > MOST_TASKS)
            continue;
        if (best > 0 && keys->kind == GRAPH_CHOLESKY &&
            tile * tile * sizeof(double) * CHOLESKY_TILES_HELD > m->ldm_bytes)
            break;
        double each =
            o.flops * keys->cycles_per_flop + handling * (keys->bytes > 0 ? DATA_HANDLINGS : 1);
        double cycles = fmax(hypot(o.tasks / m->cores, o.levels) * each,
                             keys->host_schedules ? o.tasks * handling / MOST_HOST_LOAD : 0);
        best = cycles < least ? tile : best;
        least = fmin(least, cycles);
    }
    return best > 0 ? best : longest;
}
