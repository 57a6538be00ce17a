/* The tensors' shapes, and their tiles. Tensors are numbered as the inputs, then the result. */
#ifndef TENSOR_LAYOUT_H
#define TENSOR_LAYOUT_H

#include "tensor/precision/graph.h"

enum {
    MOST_TENSORS = MOST_INPUTS + 1
};

/* The last axis is contiguous, and a line along it is a row. */
typedef struct broadcast {
    uint32_t rank, tensors;
    uint64_t size[SW_MAX_RANK];
    uint8_t axes[MOST_TENSORS]; /* a bit for each axis that the tensor has in full */
} broadcast;

/* Reads the keys `shape` and `shape.NAME`. */
bool broadcast_read(sw_plan *plan, const problem *p, const sw_extents *shape,
                    const sw_family *input_shapes, broadcast *out);

/* Of a tensor that has these axes. */
uint64_t broadcast_elements(const broadcast *b, uint8_t axes);

/* The axes that each node of the value varies along. Free with g_free. */
uint8_t *broadcast_node_axes(const broadcast *b, const graph *value);

/* Neighbouring axes are merged wherever neither the broadcasting nor the tile tells them apart. */
typedef struct layout {
    broadcast shape;
    uint64_t tile[SW_MAX_RANK];
    uint64_t tiles[SW_MAX_RANK]; /* along each axis */
    uint64_t tile_count;         /* they are numbered in the order of their addresses */
} layout;

/* `tile` is a box in the shape, or else a number of elements. Along a row, a tile is a multiple of
 * `multiple` elements. */
layout layout_cut(const broadcast *b, const sw_extents *tile, uint64_t multiple);

static inline uint32_t last_axis(const layout *l)
{
    return l->shape.rank - 1;
}

static inline bool has_axis(const layout *l, uint32_t tensor, uint32_t axis)
{
    return l->shape.axes[tensor] >> axis & 1;
}

typedef struct tile_box {
    uint64_t origin[SW_MAX_RANK], extent[SW_MAX_RANK];
    uint64_t rows;
} tile_box;

void layout_tile(const layout *l, uint64_t number, tile_box *out);

/* Steps `index` through a box, but for its last axis. False once it is back at the start. */
bool next_row(uint32_t rank, const uint64_t *extent, uint64_t *index);

#endif
