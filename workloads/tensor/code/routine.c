#include "tensor/code/routine.h"

#include <string.h>

enum {
    TABLE_ALIGNMENT = 8
};

routine *routine_new(void)
{
    routine *r = g_new(routine, 1);
    *r = (routine){g_array_new(FALSE, FALSE, sizeof(step)),
                   g_array_new(FALSE, FALSE, sizeof(table)), g_byte_array_new(), 0};
    return r;
}

void routine_free(routine *r)
{
    g_array_unref(r->steps);
    g_array_unref(r->tables);
    g_byte_array_unref(r->image);
    g_free(r);
}

step_id routine_add(routine *r, step s)
{
    /* A twin would stand after the operands. */
    step_id earliest = MAX(s.operands[0], MAX(s.operands[1], s.operands[2]));
    for (step_id id = earliest; id < r->steps->len; id++) {
        const step *other = routine_step(r, id);
        if (other->kind == s.kind && other->number == s.number && other->index == s.index &&
            other->precision == s.precision &&
            memcmp(other->operands, s.operands, sizeof s.operands) == 0)
            return id;
    }
    g_array_append_val(r->steps, s);
    return r->steps->len - 1;
}

uint32_t routine_add_table(routine *r, table t, bool *is_new)
{
    *is_new = false;
    for (uint32_t i = 0; i < r->tables->len; i++)
        if (routine_table(r, i)->precision == t.precision && routine_table(r, i)->rows == t.rows &&
            strcmp(routine_table(r, i)->name, t.name) == 0)
            return i;
    *is_new = true;
    t.offset = r->image->len;
    uint64_t bytes =
        sw_round_up((uint64_t)t.rows * t.columns * sw_element_bytes(t.precision), TABLE_ALIGNMENT);
    g_byte_array_set_size(r->image, (guint)(t.offset + bytes));
    memset(r->image->data + t.offset, 0, bytes);
    g_array_append_val(r->tables, t);
    return r->tables->len - 1;
}

void routine_set_row(routine *r, uint32_t index, uint32_t row, const double *values)
{
    const table *t = routine_table(r, index);
    uint64_t offset = t->offset + (uint64_t)row * t->columns * sw_element_bytes(t->precision);
    sw_store_elements(t->precision, r->image->data + offset, values, t->columns);
}

bool *routine_live_steps(const routine *r)
{
    bool *live = g_new0(bool, r->steps->len);
    live[r->result] = true;
    for (step_id id = r->result + 1; id-- > 0;)
        for (uint32_t k = 0; live[id] && k < step_arity(routine_step(r, id)); k++)
            live[routine_step(r, id)->operands[k]] = true;
    return live;
}
