/* Where the tensors and their tiles are in memory. */
#include "tensor/kernel/job.h"

uint64_t job_pitches(const job *j, uint32_t tensor, const uint64_t *extent, uint64_t *pitch)
{
    const layout *l = &j->layout;
    uint64_t bytes = sw_element_bytes(j->program->storage[tensor]);
    for (uint32_t axis = l->shape.rank; axis-- > 0;) {
        pitch[axis] = has_axis(l, tensor, axis) ? bytes : 0;
        bytes *= has_axis(l, tensor, axis) ? extent[axis] : 1;
        if (axis == last_axis(l))
            bytes = sw_round_up(bytes, j->machine->dma_granule);
    }
    return bytes;
}

void job_blocks(const job *j, uint32_t tensor, const uint64_t *array_pitch, const uint64_t *extent,
                blocks *out)
{
    const layout *l = &j->layout;
    uint32_t axis = last_axis(l);
    uint64_t row = has_axis(l, tensor, axis) ? extent[axis] : 1;
    out->bytes =
        sw_round_up(row * sw_element_bytes(j->program->storage[tensor]), j->machine->dma_granule);
    for (; axis > 0 && (array_pitch[axis - 1] == out->bytes || array_pitch[axis - 1] == 0); axis--)
        out->bytes *= array_pitch[axis - 1] ? extent[axis - 1] : 1;
    out->levels = 0;
    for (uint32_t outer = 0; outer < axis; outer++) {
        out->count[out->levels] = extent[outer];
        out->pitch[out->levels] = array_pitch[outer];
        out->levels += array_pitch[outer] > 0 && extent[outer] > 1;
    }
    if (out->levels == 0) {
        out->count[0] = 1;
        out->pitch[out->levels++] = out->bytes;
    }
}

/* A group holds a broadcast tensor whole. */
static void allocate_tensor(sw_core *host, share *s, uint32_t tensor)
{
    const job *j = s->job;
    const layout *l = &j->layout;
    uint64_t end = job_pitches(j, tensor, l->shape.size, s->pitch[tensor]);
    if (l->shape.axes[tensor] == l->shape.axes[l->shape.tensors - 1]) {
        tile_box tile;
        layout_tile(l, s->first, &tile);
        s->start[tensor] = offset_of(l, s->pitch[tensor], tile.origin);
        s->start[tensor] -= s->start[tensor] % j->machine->line_bytes;
        layout_tile(l, s->end - 1, &tile);
        for (uint32_t axis = 0; axis < l->shape.rank; axis++)
            tile.origin[axis] += tile.extent[axis] - (axis < last_axis(l));
        end = sw_round_up(offset_of(l, s->pitch[tensor], tile.origin), j->machine->dma_granule);
    }
    const char *name = tensor < j->problem->tensor_count ? j->problem->names[tensor] : "the result";
    s->arrays[tensor] = sw_array_alloc(host, name, end - s->start[tensor]);
}

void share_allocate(sw_core *host, const job *j, uint32_t group, uint32_t groups, share *out)
{
    /* The first group's share is the largest, since rehearsals time it. */
    uint64_t count = j->layout.tile_count;
    *out = (share){j, count - sw_part_start(count, groups, groups - group),
                   .end = count - sw_part_start(count, groups, groups - group - 1)};
    if (j->most_tiles > 0)
        out->end = MIN(out->end, out->first + j->most_tiles);
    for (uint32_t tensor = 0; tensor < j->layout.shape.tensors && out->first < out->end; tensor++)
        allocate_tensor(host, out, tensor);
    if (j->program->routine->image->len > 0)
        out->tables = sw_array_alloc(host, "the tables", j->program->routine->image->len);
}
