/* A matrix as the workers get it: blocks of consecutive rows, each in chunks that fit a buffer.
 *
 * A chunk's record has its values, its list of pieces of the vector, and for each nonzero a 16-bit
 * index into the gathered pieces. Then come each row's length and the place of its diagonal. */
#ifndef HPCG_BLOCKS_H
#define HPCG_BLOCKS_H

#include "hpcg/ordering.h"

enum {
    LARGEST_BUFFER = sizeof(double) << 16,
    MOST_BLOCKS = 1 << 22,
    NO_DIAGONAL = UINT16_MAX
};

typedef struct chunk {
    uint64_t record; /* its offset */
    uint32_t first_row, rows, entries;
    uint32_t first_piece, pieces;
    /* A row that is too long for a buffer has a chunk for each part. */
    uint32_t part;
    bool is_last_part;
} chunk;

/* Where things are in a buffer. The record starts it, with the values. */
typedef struct chunk_layout {
    uint32_t indices, lengths, diagonals;
    uint32_t results; /* also the length of the record */
    uint32_t gathered;
} chunk_layout;

static inline chunk_layout layout_of(const chunk *c)
{
    chunk_layout l = {.indices = (c->entries + c->pieces) * (uint32_t)sizeof(double)};
    l.lengths = l.indices + c->entries * (uint32_t)sizeof(uint16_t);
    l.diagonals = l.lengths + c->rows * (uint32_t)sizeof(uint16_t);
    l.results = (l.diagonals + c->rows * (uint32_t)sizeof(uint16_t) + 7) / 8 * 8;
    l.gathered = l.results + c->rows * (uint32_t)sizeof(double);
    return l;
}

typedef struct blocked {
    const matrix *matrix;
    const ordering *row_order, *column_order;
    uint32_t blocks;
    const uint32_t *first_chunks; /* by block, and one more */
    const uint32_t *first_blocks; /* by class of the row order, and one more */
    const chunk *chunks;
    const sw_piece *pieces;
    uint32_t part_entries;
    uint64_t record_bytes, buffer_bytes;
} blocked;

typedef enum cut_rule {
    CUT_EVENLY,
    /* Where a row does not need the one before, if that is possible. A block that ran from the
     * middle of one line of a grid into the next would chain all the lines together. */
    CUT_AT_CHAINS,
    CUT_BY_CLASS /* each class, over all cores */
} cut_rule;

/* Fills in all but the matrix and its orders. */
bool cut_into_blocks(sw_plan *plan, blocked *b, cut_rule rule, uint32_t block_rows,
                     uint64_t buffer_bytes);

void write_records(const blocked *b, unsigned char *records);

static inline uint32_t block_start(const blocked *b, uint32_t block)
{
    return block < b->blocks ? b->chunks[b->first_chunks[block]].first_row : b->matrix->rows;
}

#endif
