#include "gemm.h"

#include <inttypes.h>

static double load(sw_precision precision, const unsigned char *data, uint64_t index)
{
    double value = 0;
    sw_load_elements(precision, data + index * sw_element_bytes(precision), &value, 1);
    return value;
}

static void store(sw_precision precision, unsigned char *data, uint64_t index, double value)
{
    sw_store_elements(precision, data + index * sw_element_bytes(precision), &value, 1);
}

/* -1, 0 or 1, so that sums are exact in any order. In f16 they must stay within 2048, which a
 * random walk of MOST_VERIFIED_DEPTH steps does. */
static double input_value(const gemm *g, int matrix, uint64_t row, uint64_t column)
{
    uint64_t width = g->shape.size[matrix == A ? K : N];
    return (int)(3 * sw_test_value((row * width + column) * 2 + (uint64_t)matrix)) - 1;
}

void fill_inputs(const share *s)
{
    for (int matrix = A; matrix <= B; matrix++) {
        const piece *p = &s->whole[matrix];
        for (uint64_t row = p->rows.start; row < p->rows.start + p->rows.count; row++)
            for (uint64_t column = 0; column < p->columns.count; column++)
                store(s->gemm->precision, s->arrays[matrix].data, index_in(p, row, column),
                      input_value(s->gemm, matrix, row, column));
    }
}

void check_product(sw_core *host, const share *s)
{
    const gemm *g = s->gemm;
    const piece *c = &s->whole[C];
    for (uint64_t row = c->rows.start; row < c->rows.start + c->rows.count; row++) {
        for (uint64_t column = 0; column < c->columns.count; column++) {
            double expected = 0;
            for (uint64_t k = 0; k < g->shape.size[K]; k++)
                expected += input_value(g, A, row, k) * input_value(g, B, k, column);
            double found = load(g->precision, s->arrays[C].data, index_in(c, row, column));
            sw_check(host, found == expected, "C[%" PRIu64 "][%" PRIu64 "] is %g, not %g", row,
                     column, found, expected);
        }
    }
}

void convert_in_place(unsigned char *data, uint64_t count, sw_precision from, sw_precision to)
{
    /* Widening goes from the end, so that it overwrites only what it has read. */
    for (uint64_t step = 0; step < count; step++) {
        uint64_t i = to > from ? count - 1 - step : step;
        store(to, data, i, load(from, data, i));
    }
}

void accumulate(const gemm *g, const piece pieces[MATRICES], range depth, const unsigned char *a,
                const unsigned char *b, unsigned char *c)
{
    range rows = pieces[C].rows;
    range columns = pieces[C].columns;
    for (uint64_t row = rows.start; row < rows.start + rows.count; row++) {
        for (uint64_t column = columns.start; column < columns.start + columns.count; column++) {
            uint64_t at = index_in(&pieces[C], row, column);
            double sum = load(g->working, c, at);
            for (uint64_t k = depth.start; k < depth.start + depth.count; k++)
                sum += load(g->working, a, index_in(&pieces[A], row, k)) *
                       load(g->working, b, index_in(&pieces[B], k, column));
            store(g->working, c, at, sum);
        }
    }
}
