#include "hpcg/blocks.h"

enum {
    /* A value, an index, an element of the vector and a piece of its own. */
    WORST_ENTRY_BYTES = 3 * sizeof(double) + sizeof(uint16_t),
    ROW_BYTES = 32
};

typedef struct cutter {
    blocked *out;
    uint64_t buffer_bytes, line_bytes;
    GArray *chunks, *pieces, *first_chunks;
    uint64_t *is_read; /* a bit for each column */
    uint32_t *words;   /* of those, the ones with a bit set */
    uint32_t word_count;
    uint32_t chunk_rows; /* that are likely to fit */
} cutter;

static inline void mark_columns(cutter *c, const uint32_t *columns, uint32_t count)
{
    const uint32_t *positions = c->out->column_order->positions;
    uint32_t words = c->word_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t column = positions ? positions[columns[i]] : columns[i];
        uint64_t bits = c->is_read[column / 64];
        if (bits == 0)
            c->words[words++] = column / 64;
        c->is_read[column / 64] = bits | (uint64_t)1 << column % 64;
    }
    c->word_count = words;
}

static int compare_words(const void *a, const void *b)
{
    return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1;
}

/* Turns the marks into pieces, and returns their length in the buffer. Where less than `bridge`
 * lies between two, the buffer keeps that gap, so that one request fetches both. */
static uint64_t take_pieces(cutter *c, uint64_t bridge)
{
    qsort(c->words, c->word_count, sizeof *c->words, compare_words);
    uint64_t place = 0;
    uint64_t end = 0;
    for (uint32_t i = 0; i < c->word_count; i++) {
        for (uint64_t *bits = &c->is_read[c->words[i]]; *bits != 0;) {
            uint64_t rest = *bits & (*bits + (*bits & -*bits));
            uint64_t offset =
                (64 * (uint64_t)c->words[i] + (uint64_t)__builtin_ctzll(*bits)) * sizeof(double);
            uint32_t bytes = (uint32_t)__builtin_popcountll(*bits ^ rest) * sizeof(double);
            *bits = rest;
            if (place > 0 && offset == end) {
                g_array_index(c->pieces, sw_piece, c->pieces->len - 1).bytes += bytes;
            } else {
                place += place > 0 && offset - end < bridge ? offset - end : 0;
                g_array_append_vals(c->pieces, &(sw_piece){offset, bytes, (uint32_t)place}, 1);
            }
            place += bytes;
            end = offset + bytes;
        }
    }
    c->word_count = 0;
    return place;
}

/* Keeps the marked chunk if it fits. Returns the buffer that it needs. */
static uint64_t offer_chunk(cutter *c, chunk offered, uint64_t bridge)
{
    offered.record = c->out->record_bytes;
    offered.first_piece = c->pieces->len;
    uint64_t gathered = take_pieces(c, bridge);
    offered.pieces = c->pieces->len - offered.first_piece;
    uint64_t needed = offered.entries > LARGEST_BUFFER
                          ? offered.entries * (uint64_t)WORST_ENTRY_BYTES
                          : layout_of(&offered).gathered + gathered;
    if (needed > c->buffer_bytes) {
        g_array_set_size(c->pieces, offered.first_piece);
        return needed;
    }
    g_array_append_val(c->chunks, offered);
    c->out->record_bytes += layout_of(&offered).results;
    c->out->buffer_bytes = MAX(c->out->buffer_bytes, needed);
    return needed;
}

static void add_long_row(cutter *c, uint32_t position)
{
    matrix_row r;
    matrix_get_row(c->out->matrix, row_at(c->out->row_order, position), &r);
    uint32_t most = c->out->part_entries;
    for (uint32_t part = 0, done = 0; done < r.count; part++, done += most) {
        uint32_t entries = MIN(most, r.count - done);
        mark_columns(c, r.columns + done, entries);
        offer_chunk(c, (chunk){0, position, 1, entries, .part = part, done + entries == r.count},
                    0);
    }
}

static void add_block(cutter *c, uint32_t first, uint32_t end)
{
    g_array_append_val(c->first_chunks, c->chunks->len);
    matrix_row r;
    while (first < end) {
        uint32_t parts = (uint32_t)sw_divide_up(end - first, c->chunk_rows);
        chunk next = {0, first, (uint32_t)sw_divide_up(end - first, parts), .is_last_part = true};
        for (uint32_t position = first; position < first + next.rows; position++) {
            matrix_get_row(c->out->matrix, row_at(c->out->row_order, position), &r);
            mark_columns(c, r.columns, r.count);
            next.entries += r.count;
        }
        uint64_t needed = offer_chunk(c, next, c->line_bytes);
        if (needed > c->buffer_bytes && next.rows == 1)
            add_long_row(c, first);
        first += needed <= c->buffer_bytes || next.rows == 1 ? next.rows : 0;
        /* A little less than would fit, since a miss means doing the chunk again. */
        c->chunk_rows =
            (uint32_t)MAX(next.rows * (c->buffer_bytes - c->buffer_bytes / 32) / MAX(needed, 1), 1);
    }
}

static bool needs_previous(const matrix *m, uint32_t row)
{
    if (m->kind == MATRIX_STENCIL)
        return row % m->grid.x > 0;
    matrix_row r;
    matrix_get_row(m, row, &r);
    uint32_t i = 0;
    while (i < r.count && r.columns[i] + 1 < row)
        i++;
    return i < r.count && r.columns[i] + 1 == row;
}

/* Whole chains are packed together, and a longer one is cut into equal blocks. */
static void cut_at_chains(cutter *c, uint32_t most)
{
    const matrix *m = c->out->matrix;
    uint32_t first = 0;
    for (uint32_t start = 0, end = 1; start < m->rows; start = end++) {
        while (end < m->rows && needs_previous(m, end))
            end++;
        if (end - first <= most)
            continue;
        if (first < start)
            add_block(c, first, start);
        uint64_t parts = end - start > most ? sw_divide_up(end - start, most) : 0;
        for (uint64_t i = 0; i < parts; i++)
            add_block(c, start + (uint32_t)sw_part_start(end - start, parts, i),
                      start + (uint32_t)sw_part_start(end - start, parts, i + 1));
        first = parts > 0 ? end : start;
    }
    if (first < m->rows)
        add_block(c, first, m->rows);
}

static void cut_evenly(cutter *c, uint32_t first, uint32_t end, uint32_t rows)
{
    for (; first < end; first += rows)
        add_block(c, first, MIN(first + rows, end));
}

static void cut_classes(sw_plan *plan, cutter *c, uint32_t most)
{
    const ordering *order = c->out->row_order;
    uint32_t *first_blocks = sw_plan_alloc(plan, (order->classes + 1) * sizeof *first_blocks);
    /* Below half a line of results, more blocks only add requests. */
    uint64_t least = MAX(c->line_bytes / sizeof(double) / 2, 1);
    for (uint32_t k = 0; k < order->classes; k++) {
        const uint32_t *ends = &order->class_starts[k];
        uint64_t even =
            sw_round_up(sw_divide_up(ends[1] - ends[0], sw_plan_machine(plan)->cores), least);
        cut_evenly(c, ends[0], ends[1], (uint32_t)MIN(even, most));
        first_blocks[k + 1] = c->first_chunks->len;
    }
    c->out->first_blocks = first_blocks;
}

static void *keep(sw_plan *plan, GArray *array)
{
    void *data = g_array_free(array, FALSE);
    sw_plan_own(plan, data, g_free);
    return data;
}

bool cut_into_blocks(sw_plan *plan, blocked *b, cut_rule rule, uint32_t block_rows,
                     uint64_t buffer_bytes)
{
    const matrix *m = b->matrix;
    if (m->rows / block_rows > MOST_BLOCKS)
        return sw_refuse(plan, "block",
                         "that makes more than the limit of 2^22 blocks\n"
                         "use a block of at least %u rows",
                         (unsigned)sw_divide_up(m->rows, MOST_BLOCKS));
    size_t words = m->columns / 64 + 1;
    cutter c = {b,
                buffer_bytes,
                sw_plan_machine(plan)->line_bytes,
                g_array_new(FALSE, FALSE, sizeof(chunk)),
                g_array_new(FALSE, FALSE, sizeof(sw_piece)),
                g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                sw_plan_alloc(plan, words * sizeof *c.is_read),
                sw_plan_alloc(plan, words * sizeof *c.words),
                .chunk_rows = (uint32_t)buffer_bytes / ROW_BYTES};
    b->part_entries = (uint32_t)(buffer_bytes - ROW_BYTES) / WORST_ENTRY_BYTES;
    if (rule == CUT_AT_CHAINS)
        cut_at_chains(&c, block_rows);
    else if (rule == CUT_BY_CLASS)
        cut_classes(plan, &c, block_rows);
    else
        cut_evenly(&c, 0, m->rows, block_rows);
    b->blocks = c.first_chunks->len;
    g_array_append_val(c.first_chunks, c.chunks->len);
    b->first_chunks = keep(plan, c.first_chunks);
    b->chunks = keep(plan, c.chunks);
    b->pieces = keep(plan, c.pieces);
    return true;
}

static uint16_t gathered_index(const sw_piece *pieces, uint32_t count, uint32_t column)
{
    uint64_t offset = column * sizeof(double);
    for (uint32_t half = 0; count > 1; count -= half) {
        half = count / 2;
        pieces += pieces[half].offset <= offset ? half : 0;
    }
    return (uint16_t)((pieces->place + offset - pieces->offset) / sizeof(double));
}

static void write_record(const blocked *b, const chunk *c, unsigned char *record)
{
    chunk_layout l = layout_of(c);
    double *values = (double *)record;
    uint16_t *indices = (uint16_t *)(record + l.indices);
    uint16_t *lengths = (uint16_t *)(record + l.lengths);
    uint16_t *diagonals = (uint16_t *)(record + l.diagonals);
    matrix_row r;
    for (uint32_t i = 0; i < c->rows; i++) {
        uint32_t row = row_at(b->row_order, c->first_row + i);
        matrix_get_row(b->matrix, row, &r);
        uint32_t skipped = c->part * b->part_entries;
        lengths[i] = (uint16_t)MIN(r.count - skipped, c->entries);
        diagonals[i] = NO_DIAGONAL;
        for (uint16_t k = 0; k < lengths[i]; k++) {
            uint32_t column = r.columns[skipped + k];
            *values++ = r.values[skipped + k];
            *indices++ = gathered_index(b->pieces + c->first_piece, c->pieces,
                                        position_of(b->column_order, column));
            diagonals[i] = column == row ? k : diagonals[i];
        }
    }
}

void write_records(const blocked *b, unsigned char *records)
{
    for (const chunk *c = b->chunks; c < b->chunks + b->first_chunks[b->blocks]; c++)
        write_record(b, c, records + c->record);
}
