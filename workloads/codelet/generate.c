/* Wavefronts, fork-joins and tiled Cholesky. The work does not depend on the tile. */
#include "codelet/tasks.h"

#define MOST_DATA 0x1p39

enum {
    POINT_FLOPS = 1000
};

typedef struct generator {
    sw_plan *plan;
    const generator_keys *keys;
    const sw_machine *machine;
    bool moves_data;
    tasks *out;
} generator;

static uint64_t part_size(uint64_t total, uint64_t tile, uint64_t index)
{
    return MIN(tile, total - index * tile);
}

/* The granule is a power of two. */
static uint64_t bytes_of(const generator *g, uint64_t points)
{
    return (points * g->keys->bytes + g->machine->dma_granule - 1) & ~(g->machine->dma_granule - 1);
}

static bool check_data(const generator *g, double places, double points_each)
{
    return !g->moves_data ||
           places * (points_each * (double)g->keys->bytes + (double)g->machine->line_bytes) <=
               MOST_DATA ||
           sw_refuse(g->plan, "shape",
                     "the tasks' data passes the limit of 512 GiB\nuse a smaller shape");
}

/* ---- A tile waits for the one before it along each axis, and reads its facing side. ---- */

typedef struct wave {
    uint64_t size[SW_AXES], count[SW_AXES], step[SW_AXES];
    uint64_t side_bytes[SW_AXES], task_bytes; /* of a whole tile */
} wave;

static inline void link_side(const generator *g, const wave *w, sw_codelet c, int axis,
                             uint64_t place, uint64_t points)
{
    sw_codelet before = c - (sw_codelet)w->step[axis];
    sw_depend(g->out->graph, before, c);
    if (g->moves_data)
        tasks_read(g->out, before, c,
                   (extent){before * w->task_bytes + place, bytes_of(g, points)});
}

static void add_wave_row(const generator *g, const wave *w, uint64_t plane, uint64_t row)
{
    uint64_t tile = g->keys->tile;
    uint64_t depth = part_size(w->size[0], tile, plane);
    uint64_t height = part_size(w->size[1], tile, row);
    const uint64_t *side = w->side_bytes;
    uint64_t number = plane * w->step[0] + row * w->step[1];
    for (uint64_t column = 0; column < w->count[2]; column++, number++) {
        uint64_t width = part_size(w->size[2], tile, column);
        sw_codelet c = tasks_add(g->out, g->keys->flops * (double)(int64_t)(depth * height * width),
                                 (extent){number * w->task_bytes, side[0] + side[1] + side[2]});
        if (plane > 0)
            link_side(g, w, c, 0, 0, height * width);
        if (row > 0)
            link_side(g, w, c, 1, side[0], depth * width);
        if (column > 0)
            link_side(g, w, c, 2, side[0] + side[1], depth * height);
    }
}

static bool wavefront(const generator *g)
{
    const sw_extents *shape = &g->keys->shape;
    wave w = {.task_bytes = 0};
    uint64_t count = 1;
    uint64_t tile_points = 1;
    for (uint32_t axis = SW_AXES; axis-- > 0; count *= w.count[axis]) {
        w.size[axis] = axis + shape->rank < SW_AXES ? 1 : shape->size[axis + shape->rank - SW_AXES];
        w.count[axis] = sw_divide_up(w.size[axis], g->keys->tile);
        w.step[axis] = count;
        tile_points *= MIN(g->keys->tile, w.size[axis]);
    }
    double side_points = 0;
    for (int axis = 0; axis < SW_AXES; axis++) {
        uint64_t side = w.count[axis] > 1 ? tile_points / g->keys->tile : 0;
        side_points += (double)side;
        w.task_bytes += w.side_bytes[axis] = bytes_of(g, side);
    }
    w.task_bytes = sw_round_up(w.task_bytes, g->machine->line_bytes);
    if (!tasks_begin(g->plan, g->out, (double)count, (double)count * shape->rank, g->moves_data) ||
        !check_data(g, (double)count, side_points))
        return false;
    for (uint64_t plane = 0; plane < w.count[0]; plane++)
        for (uint64_t row = 0; row < w.count[1]; row++)
            add_wave_row(g, &w, plane, row);
    return true;
}

/* ---- Stages of independent tasks that update their items, each ended by an empty task. ---- */

static bool forkjoin(const generator *g)
{
    const sw_extents *shape = &g->keys->shape;
    uint64_t stages = shape->rank == 1 ? 1 : shape->size[0];
    uint64_t items = shape->size[shape->rank - 1];
    uint64_t tile = MIN(g->keys->tile, items);
    uint64_t width = sw_divide_up(items, tile);
    if (!tasks_begin(g->plan, g->out, (double)stages * (double)(width + 1) + 1,
                     2 * (double)(stages * width), g->moves_data) ||
        !check_data(g, (double)width, (double)tile))
        return false;
    uint64_t pitch = sw_round_up(bytes_of(g, tile), g->machine->line_bytes);
    sw_codelet fork = tasks_add(g->out, 0, (extent){0});
    for (uint64_t stage = 0; stage < stages; stage++) {
        for (uint64_t i = 0; i < width; i++) {
            uint64_t size = part_size(items, tile, i);
            extent data = {i * pitch, bytes_of(g, size)};
            sw_codelet c = tasks_add(g->out, g->keys->flops * (double)size, data);
            sw_depend(g->out->graph, fork, c);
            tasks_read(g->out, stage == 0 ? SW_NO_CODELET : (sw_codelet)(c - width - 1), c, data);
        }
        sw_codelet join = tasks_add(g->out, 0, (extent){0});
        for (sw_codelet c = fork + 1; c < join; c++)
            sw_depend(g->out->graph, c, join);
        fork = join;
    }
    return true;
}

/* ---- Right-looking Cholesky, in place on the tiles of the lower triangle. ---- */

typedef struct factorisation {
    const generator *generator;
    uint64_t order, tile, pitch;
    sw_codelet *last_writer; /* by tile */
} factorisation;

static uint64_t tile_number(uint64_t row, uint64_t column)
{
    return row * (row + 1) / 2 + column;
}

static extent tile_data(const factorisation *f, uint64_t row, uint64_t column)
{
    return (extent){tile_number(row, column) * f->pitch, part_size(f->order, f->tile, row) *
                                                             part_size(f->order, f->tile, column) *
                                                             sizeof(double)};
}

static void read_tile(const factorisation *f, sw_codelet c, uint64_t row, uint64_t column)
{
    tasks_link(f->generator->out, f->last_writer[tile_number(row, column)], c,
               tile_data(f, row, column));
}

/* Step k's task on a tile: POTRF, TRSM, SYRK or GEMM. */
static void add_update(const factorisation *f, uint64_t k, uint64_t row, uint64_t column)
{
    double m = (double)part_size(f->order, f->tile, row);
    double n = (double)part_size(f->order, f->tile, column);
    double depth = (double)part_size(f->order, f->tile, k);
    double flops = row == k        ? m * (m + 1) * (2 * m + 1) / 6
                   : column == k   ? m * depth * depth
                   : row == column ? m * (m + 1) * depth
                                   : 2 * m * n * depth;
    sw_codelet c = tasks_add(f->generator->out, flops, tile_data(f, row, column));
    read_tile(f, c, row, column);
    if (row > k)
        read_tile(f, c, column, k);
    if (row > column && column > k)
        read_tile(f, c, row, k);
    f->last_writer[tile_number(row, column)] = c;
}

static bool cholesky(const generator *g)
{
    uint64_t order = g->keys->shape.size[0];
    uint64_t tile = MIN(g->keys->tile, order);
    uint64_t side = sw_divide_up(order, tile);
    double count = (double)side * (double)(side + 1) * (double)(side + 2) / 6;
    if (!tasks_begin(g->plan, g->out, count, 3 * count, g->moves_data) ||
        !check_data(g, (double)tile_number(side, 0), (double)tile * (double)tile))
        return false;
    g_autofree sw_codelet *last_writer = g_new0(sw_codelet, tile_number(side, 0));
    for (uint64_t i = 0; i < tile_number(side, 0); i++)
        last_writer[i] = SW_NO_CODELET;
    factorisation f = {g, order, tile,
                       sw_round_up(tile * tile * sizeof(double), g->machine->line_bytes),
                       last_writer};
    for (uint64_t k = 0; k < side; k++)
        for (uint64_t column = k; column < side; column++)
            for (uint64_t row = column; row < side; row++)
                add_update(&f, k, row, column);
    return true;
}

static bool has_valid_shape(const generator_keys *keys)
{
    const sw_extents *shape = &keys->shape;
    if (keys->kind == GRAPH_CHOLESKY)
        return shape->rank == 1 || (shape->rank == 2 && shape->size[0] == shape->size[1]);
    return shape->rank >= 1 && shape->rank <= (keys->kind == GRAPH_WAVEFRONT ? SW_AXES : 2);
}

bool tasks_generate(sw_plan *plan, generator_keys *keys, bool moves_data, tasks *out)
{
    static const char *const shapes[] = {[GRAPH_WAVEFRONT] =
                                             "a grid of 1 to 3 axes, like 1000x1000",
                                         [GRAPH_FORKJOIN] = "stages by items, like 10x4096",
                                         [GRAPH_CHOLESKY] = "the order of the matrix, like 2048"};
    if (!has_valid_shape(keys))
        return sw_refuse(plan, sw_is_set(plan, "shape") ? "shape" : "graph",
                         "this graph needs %s `shape`\nit is %s",
                         keys->shape.rank ? "another" : "a", shapes[keys->kind]);
    bool is_cholesky = keys->kind == GRAPH_CHOLESKY;
    keys->flops = keys->flops > 0 || is_cholesky ? keys->flops : POINT_FLOPS;
    keys->tile = keys->tile ? keys->tile : usual_tile(plan, keys);
    generator_keys used = *keys;
    used.bytes = is_cholesky ? sizeof(double) : keys->bytes;
    generator g = {plan, &used, sw_plan_machine(plan), moves_data && used.bytes > 0, out};
    return (is_cholesky ? cholesky : keys->kind == GRAPH_WAVEFRONT ? wavefront : forkjoin)(&g);
}
