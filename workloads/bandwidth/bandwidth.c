/* The STREAM kernels through the caches. On a GPU a thread has one element. */
#include "swsim/swsim.h"

#include <inttypes.h>

typedef enum operation {
    INIT,
    READ,
    SCALE,
    TRIAD,
    SCHOENAUER
} operation;

enum {
    ARRAYS = 4, /* the result, and then the inputs */
    PIECE = 32, /* elements in a step of a CPU */
    USUAL_BLOCK = 256,
    USUAL_ROUNDS = 128
};

#define FACTOR 1.25

typedef struct bandwidth {
    operation op;
    uint64_t block, blocks, elements;

    uint32_t inputs, piece;
    uint64_t pieces, pieces_in_block;
    sw_work work;
    sw_array arrays[ARRAYS];
} bandwidth;

#define KEY(field, type) #field, SW_PARAM_##type, offsetof(bandwidth, field)

static const sw_param params[] = {
    {KEY(op, CHOICE), "triad",
     .help = "in f64: a = 1.25, read b, a = 1.25 b, a = 1.25 b + c, or a = b c + d",
     .choices = "init|read|scale|triad|schoenauer"},
    {KEY(block, COUNT), "auto", .help = "threads in a block, on a GPU", .min = 1, .max = 0x1p14},
    {KEY(blocks, COUNT), "auto", .help = "the most blocks on a multiprocessor at once", .min = 1,
     .max = 256},
    {KEY(elements, COUNT), "auto",
     .help = "in each array; auto is enough to be steady, which on a GPU grows with the resident "
             "threads",
     .min = 1, .max = 0x1p32},
    {0},
};

static double input_value(uint32_t array, uint64_t element)
{
    return sw_test_value(element * ARRAYS + array);
}

static double combine(operation op, double b, double c, double d)
{
    return (const double[]){FACTOR, b, FACTOR * b, FACTOR * b + c, b * c + d}[op];
}

static double expected_value(const bandwidth *b, uint64_t i)
{
    return combine(b->op, input_value(1, i), input_value(2, i), input_value(3, i));
}

static void compute_piece(sw_core *core, const bandwidth *b, uint64_t piece)
{
    for (uint64_t i = piece * b->piece; i < (piece + 1) * b->piece; i++) {
        double in[ARRAYS] = {0};
        for (uint32_t array = 1; array <= b->inputs; array++)
            sw_load_elements(SW_F64, b->arrays[array].data + i * sizeof(double), &in[array], 1);
        double result = combine(b->op, in[1], in[2], in[3]);
        if (b->op == READ)
            sw_check(core, result == expected_value(b, i), "element %" PRIu64 " is %g", i, result);
        else
            sw_store_elements(SW_F64, b->arrays[0].data + i * sizeof(double), &result, 1);
    }
}

static void run_block(sw_block *block, uint64_t index, const void *context)
{
    const bandwidth *b = context;
    uint64_t first = index * b->pieces_in_block;
    for (uint64_t piece = first; piece < first + b->pieces_in_block && piece < b->pieces; piece++) {
        if (piece > first && b->block > 0)
            sw_next_warp(block);
        uint32_t *rows = sw_step(block, 0);
        for (uint32_t i = 0; i < block->forms[0].touch_count; i++)
            rows[i] = (uint32_t)piece;
        if (b->arrays[0].data)
            compute_piece(block->core, b, piece);
    }
}

static void run_bandwidth(sw_core *host, const void *state)
{
    static const char *const names[ARRAYS] = {"a", "b", "c", "d"};
    bandwidth b = *(const bandwidth *)state;
    uint64_t count = b.pieces * b.piece;
    sw_form form = {.work = b.work};
    for (uint32_t array = 0; array <= b.inputs; array++) {
        bool is_used = array > 0 || b.op != READ;
        b.arrays[array] = sw_array_alloc(host, names[array], is_used ? count * sizeof(double) : 0);
        for (uint64_t i = 0; array > 0 && sw_verifying(host) && i < count; i++)
            sw_store_elements(SW_F64, b.arrays[array].data + i * sizeof(double),
                              &(double){input_value(array, i)}, 1);
        if (is_used)
            form.touches[form.touch_count++] =
                (sw_touch){&b.arrays[array], b.piece * (uint32_t)sizeof(double), sizeof(double),
                           array > 0 ? SW_READ : SW_WRITE, SW_SEQUENTIAL};
    }
    /* As on real hardware, unused shared memory is what keeps further blocks out. */
    sw_launch(host, &(sw_grid){&form, 1, sw_divide_up(b.pieces, b.pieces_in_block), run_block, &b,
                               b.block > 0 ? (uint32_t)b.pieces_in_block : 1,
                               b.blocks > 0 ? sw_core_machine(host)->ldm_bytes / b.blocks : 0});
    for (uint64_t i = 0; sw_verifying(host) && b.op != READ && i < count; i++) {
        double found = 0;
        sw_load_elements(SW_F64, b.arrays[0].data + i * sizeof(double), &found, 1);
        sw_check(host, found == expected_value(&b, i), "element %" PRIu64 " is %g", i, found);
    }
}

static sw_work piece_work(sw_plan *plan, const bandwidth *b)
{
    sw_body *body = sw_body_new(plan);
    uint64_t vectors =
        b->block > 0 ? 1 : sw_divide_up(b->piece, sw_plan_machine(plan)->lanes[SW_F64]);
    for (uint64_t v = 0; v < vectors; v++) {
        sw_value in[ARRAYS] = {SW_NONE};
        for (uint32_t i = 1; i <= b->inputs; i++)
            in[i] = sw_emit(body, SW_LOAD, SW_NONE, SW_NONE, SW_NONE);
        sw_value result = sw_emit(body, SW_FMA, in[1], in[2], in[3]);
        if (b->op != READ)
            sw_emit(body, SW_STORE, result, SW_NONE, SW_NONE);
    }
    return sw_compile_work(body, SW_WORKER);
}

static bool plan_blocks(sw_plan *plan, bandwidth *b)
{
    const sw_machine *m = sw_plan_machine(plan);
    uint32_t most = m->resident_warps * m->warp_threads;
    b->piece = m->warp_threads;
    b->block = b->block > 0 ? b->block
                            : (uint64_t)sw_min(sw_max(USUAL_BLOCK / b->piece, 1) * b->piece, most);
    if (b->block % b->piece != 0 || b->block > most)
        return sw_refuse(plan, "block",
                         "a block of %" PRIu64
                         " threads is not 1 to %u warps\nuse a multiple of %u",
                         b->block, m->resident_warps, b->piece);
    b->pieces_in_block = b->block / b->piece;
    uint64_t resident = most / b->block;
    resident = b->blocks > 0 && b->blocks < resident ? b->blocks : resident;
    b->elements = b->elements > 0 ? b->elements : USUAL_ROUNDS * resident * b->block * m->cores;
    return true;
}

static bool plan_bandwidth(sw_plan *plan, void *state)
{
    static const char *const names[] = {"init", "read", "scale", "triad", "Schoenauer triad"};
    bandwidth *b = state;
    const sw_machine *m = sw_plan_machine(plan);
    b->inputs = b->op <= READ ? b->op : b->op - 1;
    if (m->warp_threads > 0 && !plan_blocks(plan, b))
        return false;
    if (m->warp_threads == 0) {
        if (b->block > 0 || b->blocks > 0)
            return sw_refuse(plan, b->block > 0 ? "block" : "blocks",
                             "%s has no blocks of threads\nremove the key", m->name);
        b->piece = PIECE;
        b->elements = b->elements > 0 ? b->elements : m->shared_cache_bytes / 2;
        b->pieces_in_block = sw_divide_up(sw_divide_up(b->elements, b->piece), m->cores);
    }
    b->pieces = sw_divide_up(b->elements, b->piece);
    b->work = piece_work(plan, b);
    if (b->op >= SCALE)
        sw_useful_flops(plan, (double)b->elements * (b->op >= TRIAD ? 2 : 1), SW_F64);
    sw_describe(plan, "STREAM %s of %" PRIu64 " elements", names[b->op], b->elements);
    return true;
}

const uint32_t swsim_architectures = 1 << SW_CPU | 1 << SW_GPU;

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "bandwidth",
    .summary = "the STREAM kernels through the caches, at any occupancy",
    .params = params,
    .state_bytes = sizeof(bandwidth),
    .plan = plan_bandwidth,
    .run = run_bandwidth,
};
