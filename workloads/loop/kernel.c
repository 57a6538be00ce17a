/* The loop on the workers and on the host. Groups take equal ranges of the iterations.
 *
 * The instruction mix is not a formula. So --verify checks the movement of the data: each byte that
 * an iteration writes is a sum of the first and last bytes that it reads. */
#include "loop.h"

#include <inttypes.h>
#include <string.h>

typedef struct share {
    const loop *loop;
    uint64_t iterations;
    sw_array arrays[MOST_ARRAYS];
} share;

typedef struct worker {
    sw_core *core;
    const share *share;
    sw_walk walk;
    sw_box tiles[SW_MAX_BUFFERS];
    sw_buffer buffers[SW_MAX_BUFFERS][MOST_ARRAYS];
} worker;

static sw_region region_of(const share *s, uint32_t index, uint64_t first, uint64_t count)
{
    const operand *o = &s->loop->operands[index];
    return sw_rows(&s->arrays[index], o->offset + first * o->stride, o->bytes, count + o->halo,
                   o->stride);
}

static sw_token transfer_all(worker *w, uint32_t slot, sw_direction direction)
{
    const loop *l = w->share->loop;
    sw_token all = {0};
    for (uint32_t i = 0; i < l->operand_count; i++) {
        sw_region region = region_of(w->share, i, (uint64_t)w->tiles[slot].low[2],
                                     sw_box_extent(&w->tiles[slot], 2));
        if (l->operands[i].direction == direction && !l->operands[i].direct)
            all = sw_both(w->core, all,
                          sw_transfer(w->core, direction, &w->buffers[slot][i], &region));
    }
    return all;
}

static bool fetch(void *context, uint32_t slot, sw_token *loaded)
{
    worker *w = context;
    if (!sw_next_tile(&w->walk))
        return false;
    w->tiles[slot] = w->walk.tile;
    *loaded = transfer_all(w, slot, SW_GET);
    return true;
}

static unsigned char original_byte(uint32_t index, uint64_t iteration)
{
    return (unsigned char)(200 * sw_test_value(iteration * MOST_ARRAYS + index));
}

static unsigned char expected_byte(const loop *l, uint64_t iteration)
{
    unsigned sum = 0;
    for (uint32_t i = 0; i < l->reads.count; i++)
        sum += original_byte(i, iteration) + 3U * original_byte(i, iteration + l->operands[i].halo);
    return (unsigned char)(sum % 251);
}

/* Where a tile's item is: in its buffer, or in the array. */
static unsigned char *item_of(const worker *w, uint32_t slot, uint32_t index, uint64_t item)
{
    const operand *o = &w->share->loop->operands[index];
    uint64_t iteration = (uint64_t)w->tiles[slot].low[2] + item;
    return o->direct ? w->share->arrays[index].data + o->offset + iteration * o->stride
                     : w->buffers[slot][index].data + item * o->bytes;
}

static void apply(const worker *w, uint32_t slot)
{
    const loop *l = w->share->loop;
    for (uint64_t item = 0; item < sw_box_extent(&w->tiles[slot], 2); item++) {
        unsigned sum = 0;
        for (uint32_t i = 0; i < l->reads.count; i++)
            sum += item_of(w, slot, i, item)[0] +
                   3U * item_of(w, slot, i, item + l->operands[i].halo)[l->operands[i].bytes - 1];
        uint64_t iteration = (uint64_t)w->tiles[slot].low[2] + item;
        sw_check(w->core, sum % 251 == expected_byte(l, iteration),
                 "iteration %" PRIu64 " read other bytes", iteration);
        for (uint32_t i = l->reads.count; i < l->operand_count; i++)
            memset(item_of(w, slot, i, item), (int)(sum % 251), l->operands[i].bytes);
    }
}

static void compute(void *context, uint32_t slot)
{
    worker *w = context;
    const loop *l = w->share->loop;
    uint64_t count = sw_box_extent(&w->tiles[slot], 2);
    for (uint32_t i = 0; i < l->operand_count; i++)
        if (l->operands[i].direct)
            sw_access(w->core, l->operands[i].direction,
                      region_of(w->share, i, (uint64_t)w->tiles[slot].low[2], count),
                      sw_element_bytes(l->precision), SW_COLD);
    sw_compute_cycles(w->core, tile_cycles(l, count));
    if (sw_verifying(w->core))
        apply(w, slot);
}

static sw_token store(void *context, uint32_t slot)
{
    return transfer_all(context, slot, SW_PUT);
}

static void loop_kernel(sw_core *core, const void *argument)
{
    const share *s = argument;
    const loop *l = s->loop;
    sw_tiling tiling = {
        {.high = {1, 1, (int64_t)s->iterations}}, {1, 1, (int64_t)l->tile}, {0, 1, 2}, 0};
    worker w = {core, s, .walk = sw_walk_tiles(core, &tiling)};
    for (uint32_t slot = 0; slot < l->buffers; slot++)
        for (uint32_t i = 0; i < l->operand_count; i++)
            w.buffers[slot][i] =
                sw_ldm_alloc(core, l->operands[i].name, buffer_bytes(&l->operands[i], l->tile));
    sw_pipeline(core, (uint32_t)l->buffers, (sw_stages){fetch, compute, store}, &w);
}

static void one_launch(sw_core *host, uint64_t step, const void *argument)
{
    (void)step;
    sw_spawn(host, loop_kernel, argument);
    sw_join(host);
}

static void allocate(sw_core *host, share *s)
{
    for (uint32_t i = 0; i < s->loop->operand_count; i++) {
        const operand *o = &s->loop->operands[i];
        s->arrays[i] =
            sw_array_alloc(host, o->name, o->offset + (s->iterations + o->halo) * o->stride);
        for (uint64_t item = 0;
             sw_verifying(host) && o->direction == SW_GET && item < s->iterations + o->halo; item++)
            memset(s->arrays[i].data + o->offset + item * o->stride, original_byte(i, item),
                   o->bytes);
    }
}

void run_loop(sw_core *host, const void *state)
{
    const loop *l = state;
    uint32_t group = sw_group_index(host);
    share s = {l, .iterations = sw_part_start(l->iterations, l->machine->groups, group + 1) -
                                sw_part_start(l->iterations, l->machine->groups, group)};
    allocate(host, &s);
    sw_repeat_alike(host, l->steps, one_launch, &s);
    for (uint32_t i = l->reads.count; sw_verifying(host) && i < l->operand_count; i++) {
        const operand *o = &l->operands[i];
        for (uint64_t item = 0; item < s.iterations; item++)
            sw_check(host,
                     s.arrays[i].data[o->offset + item * o->stride + o->bytes - 1] ==
                         expected_byte(l, item),
                     "item %" PRIu64 " of %s", item, o->name);
    }
}

static void serial_step(sw_core *host, uint64_t step, const void *argument)
{
    (void)step;
    const share *s = argument;
    const loop *l = s->loop;
    uint64_t all_bytes = 0;
    for (uint32_t i = 0; i < l->operand_count; i++)
        all_bytes += s->arrays[i].bytes;
    for (uint32_t i = 0; i < l->operand_count; i++)
        sw_access(host, l->operands[i].direction, region_of(s, i, 0, s->iterations),
                  sw_element_bytes(l->precision), all_bytes);
    sw_compute(host, l->on_host, s->iterations);
}

void run_serial_loop(sw_core *host, const void *state)
{
    share s = {state, .iterations = ((const loop *)state)->iterations};
    allocate(host, &s);
    sw_repeat_alike(host, s.loop->steps, serial_step, &s);
}
