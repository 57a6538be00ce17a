/* The STREAM kernels over DMA, with any block, gap and alignment. Every group runs its own. */
#include "swsim/swsim.h"

#include <inttypes.h>
#include <string.h>

typedef enum operation {
    GET,
    PUT,
    COPY,
    SCALE,
    ADD,
    TRIAD
} operation;
typedef enum arrangement {
    SPLIT,
    INTERLEAVED,
    REUSE
} arrangement;
typedef enum dma_mode {
    PE,
    BCAST,
    BROW,
    ROW,
    RANK
} dma_mode;
enum {
    FIRST,
    SECOND,
    RESULT,
    ARRAYS
};

#define FACTOR 3.0

typedef struct stream {
    operation op;
    uint64_t bytes, block, gap, offset, rounds;
    arrangement layout;
    dma_mode mode;

    const sw_machine *machine;
    sw_precision precision;
    uint32_t inputs;
    uint32_t team;      /* cores that share a request */
    uint64_t own_gap;   /* between the blocks that one core sees */
    uint64_t footprint; /* of a request, with its gaps */
    sw_loop loop;
    sw_array arrays[ARRAYS];
} stream;

#define KEY(field, type) #field, SW_PARAM_##type, offsetof(stream, field)

static const sw_param params[] = {
    {KEY(op, CHOICE), "copy",
     .help = "each transfer blocks, but add and triad issue both gets before they wait",
     .choices = "get|put|copy|scale|add|triad"},
    {KEY(bytes, BYTES), "16 KiB", .help = "payload of a request, for each core", .min = 4,
     .max = 0x1p24},
    {KEY(block, BYTES), "auto", .help = "contiguous bytes within a request; auto is all of it",
     .min = 4, .max = 0x1p24},
    {KEY(gap, BYTES), "0", .help = "bytes skipped after each block", .max = 0x1p30},
    {KEY(offset, BYTES), "0", .help = "of the arrays from a line boundary", .max = 0x1p30},
    {KEY(rounds, COUNT), "64", .help = "requests of each core to each array", .min = 1, .max = 1e7},
    {KEY(layout, CHOICE), "split",
     .help = "a region for each core, requests dealt round-robin, or one slot for each core",
     .choices = "split|interleaved|reuse"},
    {KEY(mode, CHOICE), "pe",
     .help = "pe: a request for each core; bcast, brow: one get copied to all cores or to a row; "
             "row, rank: one request dealt in blocks over a row or all cores",
     .choices = "pe|bcast|brow|row|rank"},
    {0},
};

static uint64_t request_offset(const stream *s, uint64_t core, uint64_t round)
{
    uint64_t team = core / s->team;
    if (s->layout == REUSE)
        return s->offset + team * sw_round_up(s->footprint, s->machine->line_bytes);
    uint64_t teams = s->machine->cores / s->team;
    return s->offset +
           (s->layout == SPLIT ? team * s->rounds + round : round * teams + team) * s->footprint;
}

/* Where the core's own part of that request starts. */
static uint64_t own_offset(const stream *s, uint64_t core, uint64_t round)
{
    return request_offset(s, core, round) +
           (s->mode >= ROW ? core % s->team * (s->block + s->gap) : 0);
}

/* ---- The real data, for --verify ---- */

static uint64_t element_count(const stream *s)
{
    return s->bytes / sw_element_bytes(s->precision);
}

static uint64_t element_offset(const stream *s, uint64_t request, uint64_t element)
{
    uint64_t packed = element * sw_element_bytes(s->precision);
    return request + packed + packed / s->block * s->own_gap;
}

static double load(const stream *s, const unsigned char *bytes)
{
    double aligned = 0;
    double value = 0;
    memcpy(&aligned, bytes, sw_element_bytes(s->precision));
    sw_load_elements(s->precision, &aligned, &value, 1);
    return value;
}

static void store(const stream *s, unsigned char *bytes, double value)
{
    double aligned = 0;
    sw_store_elements(s->precision, &aligned, &value, 1);
    memcpy(bytes, &aligned, sw_element_bytes(s->precision));
}

static double input_value(uint32_t array, uint64_t offset)
{
    return sw_test_value(offset * ARRAYS + array);
}

static double combine(const stream *s, double first, double second)
{
    return s->op == SCALE   ? FACTOR * first
           : s->op == ADD   ? first + second
           : s->op == TRIAD ? first + FACTOR * second
                            : first;
}

static void process_buffers(sw_core *core, const stream *s, const sw_buffer *buffers,
                            uint64_t request)
{
    for (uint64_t i = 0; i < element_count(s); i++) {
        uint64_t at = i * sw_element_bytes(s->precision);
        double original = input_value(FIRST, element_offset(s, request, i));
        double first = s->op == PUT ? original : load(s, buffers[FIRST].data + at);
        double second = s->inputs == 2 ? load(s, buffers[SECOND].data + at) : 0;
        if (s->op == GET)
            sw_check(core, first == original, "element %" PRIu64 " of a get is %g", i, first);
        store(s, buffers[FIRST].data + at, combine(s, first, second));
    }
}

static void fill_element(sw_core *host, const stream *s, uint64_t at)
{
    (void)host;
    for (uint32_t input = 0; input < s->inputs; input++)
        store(s, s->arrays[input].data + at, input_value(input, at));
}

static void check_element(sw_core *host, const stream *s, uint64_t at)
{
    double found = load(s, s->arrays[RESULT].data + at);
    double expected = combine(s, input_value(FIRST, at), input_value(SECOND, at));
    sw_check(host, found == expected, "byte %" PRIu64 " holds %g, not %g", at, found, expected);
}

static void for_each_element(sw_core *host, const stream *s,
                             void (*visit)(sw_core *host, const stream *s, uint64_t at))
{
    for (uint32_t core = 0; core < s->machine->cores; core++)
        for (uint64_t round = 0; round < (s->layout == REUSE ? 1 : s->rounds); round++)
            for (uint64_t i = 0; i < element_count(s); i++)
                visit(host, s, element_offset(s, own_offset(s, core, round), i));
}

/* ---- The kernel ---- */

static sw_token transfer(sw_core *core, const stream *s, sw_direction direction, sw_buffer buffer,
                         const sw_array *array, uint64_t request)
{
    uint64_t blocks = s->bytes / s->block;
    sw_region whole = sw_rows(array, request, s->block, blocks, s->block + s->gap);
    if (s->mode != PE) {
        whole.rows *= s->mode >= ROW ? s->team : 1;
        sw_shared_transfer(core, s->mode == BROW || s->mode == ROW ? SW_ROW : SW_ALL,
                           s->mode >= ROW ? SW_DEALT : SW_REPLICATED, direction, buffer, whole);
        return (sw_token){0};
    }
    sw_token token = sw_transfer(core, direction, &buffer, &whole);
    if (s->bytes % s->block == 0)
        return token;
    sw_buffer rest = sw_buffer_from(buffer, blocks * s->block);
    sw_region last = sw_span(array, request + blocks * whole.row_pitch, s->bytes % s->block);
    return sw_both(core, token, sw_transfer(core, direction, &rest, &last));
}

static void stream_rounds(sw_core *core, const void *argument)
{
    const stream *s = argument;
    sw_buffer buffers[2] = {sw_ldm_alloc(core, "first", s->bytes),
                            sw_ldm_alloc(core, "second", s->inputs == 2 ? s->bytes : 0)};
    for (uint64_t round = 0; round < s->rounds; round++) {
        uint64_t request = request_offset(s, sw_core_index(core), round);
        sw_token got = {0};
        for (uint32_t input = 0; input < s->inputs; input++)
            got = sw_both(core, got,
                          transfer(core, s, SW_GET, buffers[input], &s->arrays[input], request));
        sw_wait(core, got);
        if (s->op >= SCALE)
            sw_compute(core, s->loop, sw_divide_up(element_count(s), s->machine->lanes[SW_F64]));
        if (sw_verifying(core))
            process_buffers(core, s, buffers, own_offset(s, sw_core_index(core), round));
        if (s->op != GET)
            sw_wait(core, transfer(core, s, SW_PUT, buffers[FIRST], &s->arrays[RESULT], request));
    }
}

static void run_stream(sw_core *host, const void *state)
{
    static const char *const names[ARRAYS] = {"first", "second", "result"};
    stream s = *(const stream *)state;
    uint64_t bytes = request_offset(&s, s.machine->cores - 1, s.rounds - 1) + s.footprint;
    for (uint32_t i = 0; i < ARRAYS; i++)
        if (i < s.inputs || (i == RESULT && s.op != GET))
            s.arrays[i] = sw_array_alloc(host, names[i], bytes);
    if (sw_verifying(host))
        for_each_element(host, &s, fill_element);
    sw_spawn(host, stream_rounds, &s);
    sw_join(host);
    if (sw_verifying(host) && s.op != GET)
        for_each_element(host, &s, check_element);
}

/* ---- The plan ---- */

static sw_loop arithmetic_loop(sw_plan *plan, const stream *s)
{
    sw_body *body = sw_body_new(plan);
    sw_value first = sw_emit(body, SW_LOAD, SW_NONE, SW_NONE, SW_NONE);
    sw_value second = s->inputs == 2 ? sw_emit(body, SW_LOAD, SW_NONE, SW_NONE, SW_NONE) : SW_NONE;
    sw_opcode opcode = s->op == SCALE ? SW_MULTIPLY : s->op == ADD ? SW_ADD : SW_FMA;
    sw_emit(body, SW_STORE, sw_emit(body, opcode, first, second, SW_NONE), SW_NONE, SW_NONE);
    return sw_compile(body, SW_WORKER);
}

static bool check_multiple(sw_plan *plan, const char *key, uint64_t value, uint64_t unit)
{
    return value % unit == 0 ||
           sw_refuse(plan, key,
                     "%s: %" PRIu64 " B cannot be moved\nuse a multiple of %" PRIu64 " B", key,
                     value, unit);
}

static bool check_sizes(sw_plan *plan, const stream *s)
{
    const sw_machine *m = s->machine;
    uint64_t unit = sw_round_up(sw_element_bytes(s->precision), m->dma_granule);
    if (!check_multiple(plan, "bytes", s->bytes, unit) ||
        !check_multiple(plan, "block", s->block, unit) ||
        !check_multiple(plan, "gap", s->gap, m->dma_granule) ||
        !check_multiple(plan, "offset", s->offset, m->dma_granule))
        return false;
    uint64_t buffers = s->inputs == 2 ? 2 : 1;
    uint64_t needed = buffers * sw_ldm_footprint(m, s->bytes);
    if (needed > m->ldm_bytes)
        return sw_refuse(
            plan, "bytes", "requests of %s need %s of LDM, but %s has %s\nuse at most %s",
            sw_format_bytes(s->bytes).text, sw_format_bytes(needed).text, m->name,
            sw_format_bytes(m->ldm_bytes).text, sw_format_bytes(m->ldm_bytes / buffers).text);
    double span =
        (double)s->footprint * m->cores / s->team * (s->layout == REUSE ? 1 : (double)s->rounds);
    return span < 0x1p38 || sw_refuse(plan, "rounds",
                                      "the requests span more than the limit of 256 GiB\n"
                                      "use fewer rounds, a smaller gap or `layout = reuse`");
}

static bool plan_teams(sw_plan *plan, stream *s)
{
    const sw_machine *m = s->machine;
    bool by_row = (s->mode == BROW || s->mode == ROW) && m->cores > m->columns;
    s->team = s->mode == PE ? 1 : by_row ? m->columns : m->cores;
    uint64_t shares = s->mode >= ROW ? s->team : 1;
    s->own_gap = shares * (s->block + s->gap) - s->block;
    s->footprint = s->bytes + sw_divide_up(s->bytes, s->block) * s->own_gap;
    if ((s->mode == BCAST || s->mode == BROW) && s->op != GET)
        return sw_refuse(plan, "mode", "only a get can be broadcast\nset `op = get`");
    if (m->cores % s->team != 0)
        return sw_refuse(plan, "mode", "%u cores are not whole rows\nuse a multiple of %u",
                         m->cores, m->columns);
    return s->mode == PE || s->bytes % s->block == 0 ||
           sw_refuse(plan, "bytes",
                     "a shared request is whole blocks\nmake `bytes` a multiple of `block`");
}

static bool plan_stream(sw_plan *plan, void *state)
{
    static const char *const names[] = {"get", "put", "copy", "scale", "add", "triad"};
    stream *s = state;
    s->machine = sw_plan_machine(plan);
    s->block = s->block == 0 || s->block > s->bytes ? s->bytes : s->block;

    s->inputs = s->op == PUT ? 0 : s->op >= ADD ? 2 : 1;
    /* Data that is only moved may come in single words. */
    s->precision = s->op >= SCALE ? SW_F64 : SW_F32;
    if (!plan_teams(plan, s) || !check_sizes(plan, s))
        return false;
    if (s->op >= SCALE) {
        s->loop = arithmetic_loop(plan, s);
        double elements =
            (double)(element_count(s) * s->rounds) * s->machine->cores * s->machine->groups;
        sw_useful_flops(plan, elements * (s->op == TRIAD ? 2 : 1), SW_F64);
    }
    sw_describe(plan, "DMA %s of %s at a time", names[s->op], sw_format_bytes(s->bytes).text);
    return true;
}

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "dma",
    .summary = "the STREAM kernels over DMA, with any block, gap and alignment",
    .params = params,
    .state_bytes = sizeof(stream),
    .plan = plan_stream,
    .run = run_stream,
};
