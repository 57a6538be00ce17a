#include "models/pipeline.h"

#include "models/registers.h"

#include <math.h>

typedef enum pipe_kind {
    ANY_PIPE,
    FLOAT_PIPE,
    MEMORY_PIPE,
    PIPE_KINDS
} pipe_kind;

typedef struct timing {
    pipe_kind pipe;
    uint32_t occupancy; /* cycles for which it holds the pipe */
    double latency;
} timing;

/* Slots taken in one cycle. ANY_PIPE counts every instruction. */
typedef struct cycle_use {
    uint8_t taken[PIPE_KINDS];
} cycle_use;

typedef struct schedule {
    const pipeline_spec *core;
    uint64_t capacity[PIPE_KINDS];
    GArray *cycles;
    double *result_at; /* by node */
    double *frees_at;  /* when each place in the window can be reused, as a ring */
    uint64_t window, issued;
    double fence; /* no instruction starts earlier */
    double last_issue, last_result;
} schedule;

static timing timing_of(const pipeline_spec *core, sw_opcode opcode)
{
    uint32_t slots = (uint32_t)core->unaligned_load_slots;
    switch (opcode) {
    case SW_LOAD:
        return (timing){MEMORY_PIPE, 1, core->load_latency};
    case SW_LOAD_UNALIGNED:
        /* Each further load is followed by a merge. */
        return (timing){MEMORY_PIPE, slots, core->load_latency + 2 * (slots - 1)};
    case SW_MESH_LOAD:
        return (timing){MEMORY_PIPE, 1, fmax(core->receive_latency, 1)};
    case SW_STORE:
        return (timing){MEMORY_PIPE, 1, 1};
    case SW_DIVIDE:
    case SW_SQRT:
        return (timing){FLOAT_PIPE, (uint32_t)ceil(core->divide_latency), core->divide_latency};
    case SW_CONVERT:
        return (timing){FLOAT_PIPE, 1, core->convert_latency};
    case SW_SHUFFLE:
        return (timing){FLOAT_PIPE, 1, 1};
    case SW_INTEGER:
        return (timing){ANY_PIPE, 1, 1};
    default:
        return (timing){FLOAT_PIPE, 1, core->float_latency};
    }
}

static bool has_room(schedule *s, uint32_t cycle, timing t)
{
    if (s->cycles->len < cycle + t.occupancy)
        g_array_set_size(s->cycles, 2 * (cycle + t.occupancy));
    const cycle_use *use = &g_array_index(s->cycles, cycle_use, cycle);
    for (uint32_t i = 0; i < t.occupancy; i++)
        if (use[i].taken[t.pipe] >= s->capacity[t.pipe])
            return false;
    return use->taken[ANY_PIPE] < s->capacity[ANY_PIPE];
}

/* Returns when the result is ready. Times keep their fractions, so that a latency that is an
 * average need not be whole. */
static double issue(schedule *s, timing t, double operands_ready)
{
    double *place = &s->frees_at[s->issued++ % s->window];
    double start = fmax(fmax(operands_ready, s->fence), *place);
    while (!has_room(s, (uint32_t)start, t))
        start = floor(start) + 1;
    cycle_use *use = &g_array_index(s->cycles, cycle_use, (uint32_t)start);
    use->taken[ANY_PIPE]++;
    for (uint32_t i = 0; i < t.occupancy && t.pipe != ANY_PIPE; i++)
        use[i].taken[t.pipe]++;
    s->last_issue = fmax(s->last_issue, start);
    s->last_result = fmax(s->last_result, start + t.latency);
    *place = s->core->window > 1 ? s->last_result : s->last_issue;
    return start + t.latency;
}

static void run_iteration(schedule *s, const loop_node *nodes, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (nodes[i].kind == NODE_CARRIED)
            s->result_at[i] = s->result_at[nodes[i].operands[0]];
    timing integer = timing_of(s->core, SW_INTEGER);
    double compared = issue(s, integer, issue(s, integer, 0));
    for (uint32_t i = 1; i < count; i++) {
        if (nodes[i].kind != NODE_INSTRUCTION)
            continue;
        double ready = 0;
        for (int k = 0; k < MOST_OPERANDS; k++)
            ready = fmax(ready, s->result_at[nodes[i].operands[k]]);
        s->result_at[i] = issue(s, timing_of(s->core, nodes[i].opcode), ready);
    }
    if (s->core->window > 1) {
        issue(s, integer, compared);
        s->fence += s->core->branch_time;
    } else {
        issue(s, integer, fmax(compared, s->last_issue));
        s->fence = s->last_issue + s->core->branch_time;
    }
}

sw_loop pipeline_schedule(const pipeline_spec *core, const loop_node *nodes, uint32_t count)
{
    g_autoptr(GArray) body = allocate_registers(nodes, count, core->registers);
    g_autoptr(GArray) cycles = g_array_new(FALSE, TRUE, sizeof(cycle_use));
    /* The compiler can move an instruction up only as far as it has registers to hold results. */
    uint64_t window = core->window > 1 ? core->window : core->registers;
    g_autofree double *result_at = g_new0(double, body->len);
    g_autofree double *frees_at = g_new0(double, window);
    schedule s = {.core = core,
                  .capacity = {core->issue_width, core->float_pipes, core->memory_pipes},
                  .cycles = cycles,
                  .result_at = result_at,
                  .frees_at = frees_at,
                  .window = window};

    /* Enough iterations to fill the window several times, then as many again to measure. */
    uint64_t half = 2 + 16 * core->window / body->len;
    double first = 0;
    double warm = 0;
    for (uint64_t i = 1; i <= 2 * half; i++) {
        run_iteration(&s, (const loop_node *)body->data, body->len);
        double end = fmax(s.last_result, s.fence);
        first = i == 1 ? end : first;
        warm = i == half ? end : warm;
    }
    double steady = (fmax(s.last_result, s.fence) - warm) / (double)half;
    /* Entering takes the branch of the loop around this one. */
    return (sw_loop){steady, fmax(first - steady, 0) + core->branch_time};
}

instruction_mix pipeline_count(const pipeline_spec *core, const loop_node *nodes, uint32_t count)
{
    enum {
        LOOP_INSTRUCTIONS = 3 /* count, compare and branch */
    };
    uint32_t instructions = LOOP_INSTRUCTIONS;
    double held[PIPE_KINDS] = {0};
    for (uint32_t i = 1; i < count; i++) {
        if (nodes[i].kind != NODE_INSTRUCTION)
            continue;
        timing t = timing_of(core, nodes[i].opcode);
        held[t.pipe] += t.occupancy;
        instructions++;
    }
    double access_cycles = held[MEMORY_PIPE] / (double)core->memory_pipes;
    return (instruction_mix){
        instructions, access_cycles,
        fmax(instructions / (double)core->issue_width,
             fmax(held[FLOAT_PIPE] / (double)core->float_pipes, access_cycles))};
}
