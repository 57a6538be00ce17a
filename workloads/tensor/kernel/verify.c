/* The real data of --verify. An input's value depends only on its place in its tensor. */
#include "tensor/kernel/job.h"
#include "tensor/precision/reference.h"

/* The reference has 11 more digits than f64, and its own rounding is amplified like the kernel's.
 */
#define REFERENCE_SHARE 0x1p-7

static long double input_at(const job *j, uint32_t input, uint64_t offset)
{
    return draw_input(j->problem->ranges[input], offset * MOST_INPUTS + input);
}

void fill_inputs(const share *s)
{
    for (uint32_t input = 0; input < s->job->problem->tensor_count; input++) {
        sw_precision precision = s->job->program->storage[input];
        for (uint64_t at = 0; at < s->arrays[input].bytes; at += sw_element_bytes(precision)) {
            double value = (double)input_at(s->job, input, s->start[input] + at);
            sw_store_elements(precision, s->arrays[input].data + at, &value, 1);
        }
    }
}

static void load_block(sw_precision precision, const unsigned char *elements, bool is_fixed,
                       uint32_t count, double *values)
{
    sw_load_elements(precision, elements, values, is_fixed ? 1 : count);
    for (uint32_t i = 1; is_fixed && i < count; i++)
        values[i] = values[0];
}

void compute_tile(const job *j, const tile_box *tile, const sw_buffer *buffers,
                  const unsigned char *tables)
{
    const layout *l = &j->layout;
    uint32_t last = last_axis(l);
    uint32_t result = j->problem->tensor_count;
    uint64_t pitch[MOST_TENSORS][SW_MAX_RANK];
    for (uint32_t tensor = 0; tensor <= result; tensor++)
        job_pitches(j, tensor, tile->extent, pitch[tensor]);
    value_block inputs[MOST_INPUTS];
    uint64_t index[SW_MAX_RANK] = {0};
    do {
        for (index[last] = 0; index[last] < tile->extent[last]; index[last] += RUN_BLOCK) {
            uint32_t count = (uint32_t)MIN(RUN_BLOCK, tile->extent[last] - index[last]);
            for (uint32_t t = 0; t < result; t++)
                load_block(j->program->storage[t], buffers[t].data + offset_of(l, pitch[t], index),
                           !has_axis(l, t, last), count, inputs[t]);
            sw_store_elements(j->program->storage[result],
                              buffers[result].data + offset_of(l, pitch[result], index),
                              routine_run(j->program->routine, tables, inputs, count, j->scratch),
                              count);
        }
    } while (next_row(l->shape.rank, tile->extent, index));
}

/* An element whose inputs break the conditions has no bound. Returns whether it has one. */
static bool check_element(sw_core *host, const share *s, const uint64_t *index,
                          long double *scratch)
{
    const job *j = s->job;
    const problem *p = j->problem;
    uint32_t result = p->tensor_count;
    long double inputs[MOST_INPUTS];
    for (uint32_t k = 0; k < p->input_count; k++)
        inputs[k] = input_at(j, k, offset_of(&j->layout, s->pitch[MIN(k, result)], index));
    if (!meets_conditions(p, inputs, scratch))
        return false;
    uint64_t offset = offset_of(&j->layout, s->pitch[result], index);
    double computed = 0;
    sw_load_elements(j->program->storage[result],
                     s->arrays[result].data + offset - s->start[result], &computed, 1);
    long double expected = plain_value(&p->value, inputs, scratch);
    sw_check(host, fabsl(computed - expected) <= j->bound * (1 + REFERENCE_SHARE),
             "the result at byte %llu is %.17g, not %.17Lg within %.3g", (unsigned long long)offset,
             computed, expected, j->bound);
    return true;
}

void check_result(sw_core *host, const share *s)
{
    const layout *l = &s->job->layout;
    const problem *p = s->job->problem;
    g_autofree long double *scratch = g_new(long double, MAX(p->value.count, p->conditions.count));
    uint64_t checked = 0;
    for (uint64_t number = s->first; number < s->end; number++) {
        tile_box tile;
        layout_tile(l, number, &tile);
        uint64_t row[SW_MAX_RANK] = {0};
        do {
            uint64_t index[SW_MAX_RANK] = {0};
            for (uint32_t axis = 0; axis < l->shape.rank; axis++)
                index[axis] = tile.origin[axis] + row[axis];
            for (uint64_t i = 0; i < tile.extent[last_axis(l)]; i++, index[last_axis(l)]++)
                checked += check_element(host, s, index, scratch);
        } while (next_row(l->shape.rank, tile.extent, row));
    }
    if (checked == 0 && s->first < s->end && sw_reporting(host))
        sw_refuse(sw_reporting(host), "file",
                  "none of the random inputs of --verify meets the precondition\n"
                  "use a larger shape, or narrow the ranges to where it holds");
}
