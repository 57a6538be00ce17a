/* The cores move in step, so a step's gets overlap its compute only if they are double-buffered,
 * and the put of C overlaps nothing. The broadcasts' own time is left out. */
#include "gemm.h"

#include <math.h>

static uint64_t extent_of(const gemm *g, int dimension)
{
    return dimension == M ? largest_part(g, g->shape.size[M], g->machine->groups)
                          : g->shape.size[dimension];
}

/* Every core's transfer of its piece of one matrix. */
static void add_pieces(const sw_plan *plan, const gemm *g, const uint64_t size[DIMENSIONS],
                       int matrix, sw_traffic *traffic)
{
    int along[2] = {matrix == B ? K : M, matrix == A ? K : N};
    uint64_t counts[2] = {largest_part(g, size[along[0]], g->rows),
                          largest_part(g, size[along[1]], g->columns)};
    int inner = matrix != C && g->transpose == (matrix == A ? A_TRANSPOSED : B_TRANSPOSED) ? 0 : 1;
    uint64_t element = sw_element_bytes(g->precision);
    uint64_t block = counts[inner] * element;
    /* A piece that is not the first of its row shows the usual alignment. */
    sw_row_cost cost = sw_estimate_rows(plan, matrix == C ? SW_PUT : SW_GET, block, block,
                                        extent_of(g, along[inner]) * element);
    sw_add_requests(traffic, &cost, g->machine->cores, (double)counts[1 - inner]);
}

static double transfer_cycles(const sw_plan *plan, const gemm *g, const uint64_t size[DIMENSIONS],
                              sw_direction direction)
{
    sw_demand d = {
        .pieces = g->machine->cores, .busiest = 1.0 / g->machine->cores, .runs = 1, .buffers = 1};
    for (int matrix = A; matrix <= C; matrix++)
        if ((matrix == C) == (direction == SW_PUT))
            add_pieces(plan, g, size, matrix, &d.traffic[direction]);
    return sw_estimate_kernel(plan, &d);
}

static uint64_t vectors_in(const gemm *g, const uint64_t size[DIMENSIONS], int matrix)
{
    return sw_divide_up(piece_bytes(g, size, matrix) / sw_element_bytes(g->working),
                        g->machine->lanes[g->working]);
}

static double conversion_cycles(const gemm *g, const uint64_t size[DIMENSIONS], int matrix)
{
    return g->working == g->precision ? 0
                                      : sw_loop_cycles(g->conversion, vectors_in(g, size, matrix));
}

static double step_cycles(const sw_plan *plan, const gemm *g, const uint64_t size[DIMENSIONS])
{
    uint64_t phases = size[K] / g->quantum < g->phases ? size[K] / g->quantum : g->phases;
    double compute = conversion_cycles(g, size, A) + conversion_cycles(g, size, B) +
                     (double)phases * product_cycles(g, largest_part(g, size[M], g->rows),
                                                     largest_part(g, size[N], g->columns),
                                                     (size[K] + phases / 2) / phases);
    double gets = transfer_cycles(plan, g, size, SW_GET);
    return g->buffers > 1 ? fmax(compute, gets) : compute + gets;
}

double model_cycles(const sw_plan *plan, const gemm *g, const uint64_t tile[DIMENSIONS])
{
    double cycles =
        sw_estimate_launch(plan) + (g->buffers > 1 ? transfer_cycles(plan, g, tile, SW_GET) : 0);
    /* A bit for each dimension: a whole tile, or what is left at the edge. */
    for (int edges = 0; edges < 1 << DIMENSIONS; edges++) {
        uint64_t size[DIMENSIONS];
        uint64_t count[DIMENSIONS];
        for (int d = 0; d < DIMENSIONS; d++) {
            size[d] = edges >> d & 1 ? extent_of(g, d) % tile[d] : tile[d];
            count[d] = edges >> d & 1 ? size[d] > 0 : extent_of(g, d) / tile[d];
        }
        double results = (double)(count[M] * count[N]);
        if (results > 0 && count[K] > 0)
            cycles += results * (double)count[K] * step_cycles(plan, g, size);
        if (results > 0 && (edges >> K & 1) == 0)
            cycles +=
                results * (transfer_cycles(plan, g, size, SW_PUT) + conversion_cycles(g, size, C) +
                           sw_loop_cycles(g->clearing, vectors_in(g, size, C)));
    }
    return cycles;
}

/* From 32 up, the powers of two and the sizes halfway between them; then the whole extent. */
static uint64_t next_size(uint64_t size, uint64_t extent)
{
    uint64_t next = size < 32 ? 32 : size & (size - 1) ? size / 3 * 4 : size / 2 * 3;
    return size >= extent ? 0 : next < extent ? next : extent;
}

/* Proposes every tile that fits, and returns the best. */
static sw_extents survey(sw_plan *plan, const gemm *g, bool proposing)
{
    sw_extents best = {DIMENSIONS, {g->quantum, g->quantum, g->quantum}};
    double least = INFINITY;
    for (uint64_t m = next_size(0, extent_of(g, M)); m; m = next_size(m, extent_of(g, M)))
        for (uint64_t n = next_size(0, extent_of(g, N)); n; n = next_size(n, extent_of(g, N)))
            for (uint64_t k = next_size(0, extent_of(g, K)); k; k = next_size(k, extent_of(g, K))) {
                sw_extents tile = {DIMENSIONS, {m, n, k}};
                if (ldm_needed(g, tile.size) > g->machine->ldm_bytes)
                    break;
                double cycles = model_cycles(plan, g, tile.size);
                if (proposing)
                    sw_propose(plan, cycles, "tile=%s; buffers=%d", sw_format_extents(&tile).text,
                               (int)g->buffers);
                best = cycles < least ? tile : best;
                least = fmin(least, cycles);
            }
    return best;
}

void choose_tile(sw_plan *plan, gemm *g)
{
    g->tile = survey(plan, g, false);
}

void propose_tiles(sw_plan *plan, const void *state)
{
    gemm g = *(const gemm *)state;
    if (sw_is_set(plan, "tile"))
        return;
    survey(plan, &g, true);
    g.buffers = 1;
    if (!sw_is_set(plan, "buffers"))
        survey(plan, &g, true);
}
