/* Loop bodies under construction: swsim/loop.h. */

#include "models/pipeline.h"
#include "runtime/plan.h"
#include "swsim/threads.h"

struct sw_body {
    sw_plan *plan;
    GArray *nodes;
};

static sw_value add_node(sw_body *body, loop_node node)
{
    g_array_append_val(body->nodes, node);
    return body->nodes->len - 1;
}

static void body_free(void *body)
{
    g_array_unref(((sw_body *)body)->nodes);
    g_free(body);
}

sw_body *sw_body_new(sw_plan *plan)
{
    sw_body *body = g_new(sw_body, 1);
    *body = (sw_body){plan, g_array_new(FALSE, FALSE, sizeof(loop_node))};
    add_node(body, (loop_node){.kind = NODE_CONSTANT});
    sw_plan_own(plan, body, body_free);
    return body;
}

sw_value sw_emit(sw_body *body, sw_opcode opcode, sw_value a, sw_value b, sw_value c)
{
    uint32_t count = body->nodes->len;
    if (opcode < SW_OPCODES && a < count && b < count && c < count)
        return add_node(body, (loop_node){NODE_INSTRUCTION, opcode, {a, b, c}});
    fail(body->plan->err, STATUS_PROGRAM_FAULT,
         "sw_emit: an unknown opcode, or an operand from another loop body");
    return SW_NONE;
}

sw_value sw_constant(sw_body *body)
{
    return add_node(body, (loop_node){.kind = NODE_CONSTANT});
}

sw_value sw_carried(sw_body *body)
{
    return add_node(body, (loop_node){.kind = NODE_CARRIED});
}

void sw_carry(sw_body *body, sw_value carried, sw_value next)
{
    loop_node *nodes = (loop_node *)body->nodes->data;
    if (MAX(carried, next) < body->nodes->len && nodes[carried].kind == NODE_CARRIED)
        nodes[carried].operands[0] = next;
    else
        fail(body->plan->err, STATUS_PROGRAM_FAULT,
             "sw_carry needs a value from sw_carried and another from the same loop body");
}

sw_loop sw_compile(const sw_body *body, sw_core_kind kind)
{
    const machine *m = body->plan->machine;
    const pipeline_spec *core =
        kind == SW_HOST && m->architecture == SW_MANYCORE ? &m->host : &m->worker;
    sw_loop loop = pipeline_schedule(core, (const loop_node *)body->nodes->data, body->nodes->len);
    double scale = m->worker.clock / core->clock;
    return (sw_loop){loop.iteration_cycles * scale, loop.entry_cycles * scale};
}

sw_work sw_compile_work(const sw_body *body, sw_core_kind kind)
{
    const machine *m = body->plan->machine;
    const loop_node *nodes = (const loop_node *)body->nodes->data;
    instruction_mix mix = pipeline_count(&m->worker, nodes, body->nodes->len);
    if (m->architecture != SW_GPU)
        return (sw_work){sw_compile(body, kind).iteration_cycles, 0,
                         m->architecture == SW_CPU ? mix.access_cycles : 0, mix.instructions};
    /* A warp issues an instruction a cycle. Other warps fill the rest of the pipes. */
    pipeline_spec alone = m->worker;
    alone.issue_width = alone.float_pipes = alone.memory_pipes = 1;
    return (sw_work){mix.least_cycles,
                     pipeline_schedule(&alone, nodes, body->nodes->len).iteration_cycles, 0,
                     mix.instructions};
}
