#include "models/registers.h"

/* The most values, constants aside, that are live at once when the body runs as written. */
static uint64_t peak_pressure(const loop_node *nodes, uint32_t count)
{
    g_autofree uint32_t *last_use = g_new0(uint32_t, count);
    for (uint32_t i = 1; i < count; i++)
        for (int k = 0; k < MOST_OPERANDS; k++) {
            uint32_t *last = &last_use[nodes[i].operands[k]];
            *last = MAX(*last, nodes[i].kind == NODE_CARRIED ? count : i);
        }
    g_autofree int64_t *change = g_new0(int64_t, count + 1);
    for (uint32_t i = 1; i < count; i++) {
        if (nodes[i].kind == NODE_CONSTANT || last_use[i] == 0)
            continue;
        change[nodes[i].kind == NODE_CARRIED ? 0 : i]++;
        change[last_use[i]]--;
    }
    int64_t live = 0;
    int64_t peak = 0;
    for (uint32_t i = 0; i < count; i++) {
        live += change[i];
        peak = MAX(peak, live);
    }
    return (uint64_t)peak;
}

static uint32_t append(GArray *body, loop_node node)
{
    g_array_append_val(body, node);
    return body->len - 1;
}

GArray *allocate_registers(const loop_node *nodes, uint32_t count, uint64_t registers)
{
    uint64_t pressure = peak_pressure(nodes, count);
    uint64_t spare = registers - MIN(registers, pressure);
    GArray *body = g_array_sized_new(FALSE, FALSE, sizeof(loop_node), count);
    g_autofree uint32_t *moved_to = g_new0(uint32_t, count);
    append(body, nodes[0]);
    for (uint32_t i = 1; i < count; i++) {
        loop_node node = nodes[i];
        if (node.kind == NODE_CONSTANT && spare == 0)
            continue;
        spare -= node.kind == NODE_CONSTANT;
        for (int k = 0; k < MOST_OPERANDS && node.kind == NODE_INSTRUCTION; k++) {
            uint32_t operand = node.operands[k];
            if (operand != 0 && moved_to[operand] == 0)
                moved_to[operand] = append(body, (loop_node){.opcode = SW_LOAD});
            node.operands[k] = moved_to[operand];
        }
        moved_to[i] = append(body, node);
    }
    for (uint32_t i = 1; i < count; i++)
        if (nodes[i].kind == NODE_CARRIED)
            g_array_index(body, loop_node, moved_to[i]).operands[0] =
                moved_to[nodes[i].operands[0]];
    for (; pressure > registers; pressure--) {
        append(body, (loop_node){.opcode = SW_STORE});
        append(body, (loop_node){.opcode = SW_LOAD});
    }
    return body;
}
