/* The halo exchange between groups. The axes go one after another, and each sends on the ghost
 * points of those before it, so edges and corners need no messages of their own. */
#include "stencil.h"

#include <string.h>

enum {
    SIDES = 2
};

/* A face of the share on its way to or from its place among the messages. */
typedef struct face {
    sw_box box;
    uint64_t offset;
    uint32_t neighbour;
} face;

typedef struct face_copy {
    const pass *pass;
    const face *faces;
    sw_direction direction; /* SW_GET packs, SW_PUT unpacks */
} face_copy;

static uint64_t largest_face_bytes(const stencil *s, const layout *l)
{
    uint64_t largest = 0;
    for (int axis = 0; axis < SW_AXES; axis++) {
        uint64_t depth = (uint64_t)(s->blocking.steps * sw_max(s->below[axis], s->above[axis]));
        uint64_t points = depth * sw_box_extent(&l->box, (axis + 1) % SW_AXES) *
                          sw_box_extent(&l->box, (axis + 2) % SW_AXES);
        if (s->parts[axis] > 1 && points > largest)
            largest = points;
    }
    return sw_round_up(largest * s->element_bytes, s->machine->line_bytes);
}

uint64_t message_bytes(const stencil *s, const layout *l)
{
    return largest_face_bytes(s, l) * 2 * SIDES;
}

static sw_region packed_region(const pass *p, const face *f, const sw_box *part)
{
    layout packed = dense_layout(p->stencil, &f->box);
    packed.first = f->offset;
    return region_of(p->stencil, &packed, &p->messages, part);
}

static void copy_on_host(sw_core *host, const face_copy *job, const face *f)
{
    const pass *p = job->pass;
    const stencil *s = p->stencil;
    sw_region in_grid = region_of(s, &p->layout, &p->source, &f->box);
    sw_region packed = packed_region(p, f, &f->box);
    const sw_region *from = job->direction == SW_GET ? &in_grid : &packed;
    const sw_region *to = job->direction == SW_GET ? &packed : &in_grid;
    sw_access(host, SW_GET, *from, s->element_bytes, SW_COLD);
    sw_access(host, SW_PUT, *to, s->element_bytes, SW_COLD);
    sw_compute_cycles(host, (double)(from->planes * from->rows) *
                                sw_loop_cycles(s->copy_loop, sw_box_extent(&f->box, X)));
    for (uint64_t plane = 0; sw_verifying(host) && plane < from->planes; plane++)
        for (uint64_t row = 0; row < from->rows; row++)
            memcpy(to->array->data + to->offset + plane * to->plane_pitch + row * to->row_pitch,
                   from->array->data + from->offset + plane * from->plane_pitch +
                       row * from->row_pitch,
                   from->block);
}

/* Pieces of at most `points`, small enough that every core gets one. */
static sw_tiling cut_face(const stencil *s, const face *f, uint64_t points)
{
    int64_t each = (int64_t)sw_divide_up(sw_box_points(&f->box), s->machine->cores);
    int64_t most = sw_max(s->quantum, sw_min((int64_t)points, each) / s->quantum * s->quantum);
    int64_t width = sw_min((int64_t)sw_box_extent(&f->box, X), most);
    return (sw_tiling){f->box, {1, most / width, width}, {0, 1, X}, 0};
}

static void copy_on_cores(sw_core *core, const void *argument)
{
    const face_copy *job = argument;
    const pass *p = job->pass;
    const stencil *s = p->stencil;
    sw_buffer buffer = sw_ldm_alloc(core, "face", (uint64_t)buffer_sizes_of(s, &s->blocking).in);
    for (const face *f = job->faces; f < job->faces + SIDES; f++) {
        if (sw_box_points(&f->box) == 0)
            continue;
        sw_tiling tiling = cut_face(s, f, buffer.bytes / s->element_bytes);
        for (sw_walk walk = sw_walk_tiles(core, &tiling); sw_next_tile(&walk);) {
            sw_region in_grid = region_of(s, &p->layout, &p->source, &walk.tile);
            sw_region packed = packed_region(p, f, &walk.tile);
            sw_wait(core, sw_get(core, buffer, job->direction == SW_GET ? in_grid : packed));
            sw_wait(core, sw_put(core, buffer, job->direction == SW_GET ? packed : in_grid));
        }
    }
}

static void copy_faces(sw_core *host, const pass *p, const face *faces, sw_direction direction)
{
    face_copy job = {p, faces, direction};
    if (sw_box_points(&faces[0].box) + sw_box_points(&faces[1].box) == 0)
        return;
    if (p->stencil->halo_packing == PACK_ON_CORES) {
        sw_spawn(host, copy_on_cores, &job);
        sw_join(host);
        return;
    }
    for (const face *f = faces; f < faces + SIDES; f++)
        if (sw_box_points(&f->box) > 0)
            copy_on_host(host, &job, f);
}

/* The planes from `low` to `high` on `axis`, with the ghost points that have already arrived. */
static sw_box slab(const pass *p, int axis, int64_t low, int64_t high)
{
    sw_box box = grown(p->stencil, &p->share, p->steps, &p->stencil->interior);
    for (int later = axis + 1; later < SW_AXES; later++) {
        box.low[later] = p->share.low[later];
        box.high[later] = p->share.high[later];
    }
    box.low[axis] = low;
    box.high[axis] = high;
    return box;
}

static sw_region message_of(const pass *p, const face *f)
{
    return sw_span(&p->messages, f->offset, sw_box_points(&f->box) * p->stencil->element_bytes);
}

static void exchange_axis(sw_core *host, const pass *p, int axis, uint32_t group_stride)
{
    const stencil *s = p->stencil;
    int64_t low = p->share.low[axis];
    int64_t high = p->share.high[axis];
    int64_t below = p->steps * s->below[axis];
    int64_t above = p->steps * s->above[axis];
    uint64_t room = largest_face_bytes(s, &p->layout);
    face sent[SIDES] = {{.offset = 0}};
    face received[SIDES] = {{.offset = 0}};
    if (low > 0) {
        uint32_t neighbour = sw_group_index(host) - group_stride;
        sent[0] = (face){slab(p, axis, low, low + above), 0, neighbour};
        received[0] = (face){slab(p, axis, low - below, low), room, neighbour};
    }
    if (high < s->interior.high[axis]) {
        uint32_t neighbour = sw_group_index(host) + group_stride;
        sent[1] = (face){slab(p, axis, high - below, high), 2 * room, neighbour};
        received[1] = (face){slab(p, axis, high, high + above), 3 * room, neighbour};
    }
    copy_faces(host, p, sent, SW_GET);
    sw_token all = {0};
    for (int side = 0; side < SIDES; side++) {
        const face *in = &received[side];
        const face *out = &sent[side];
        if (sw_box_points(&in->box) > 0)
            all = sw_both(host, all, sw_receive(host, in->neighbour, 0, message_of(p, in)));
        if (sw_box_points(&out->box) > 0)
            all = sw_both(host, all, sw_send(host, out->neighbour, 0, message_of(p, out)));
    }
    sw_wait(host, all);
    copy_faces(host, p, received, SW_PUT);
}

void exchange_halos(sw_core *host, const pass *p)
{
    uint32_t group_stride = p->stencil->machine->groups;
    for (int axis = 0; axis < SW_AXES && !sw_messages_are_free(host); axis++) {
        group_stride /= (uint32_t)p->stencil->parts[axis];
        exchange_axis(host, p, axis, group_stride);
    }
}
