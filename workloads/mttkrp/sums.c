#include "mttkrp/sums.h"

#include <float.h>
#include <math.h>

sums *sums_new(const sw_core *core, const job *j)
{
    if (!sw_verifying(core))
        return NULL;
    sums *s = g_malloc0(sizeof *s + MOST_ORDER * j->rank * sizeof *s->open);
    s->job = j;
    return s;
}

void sums_add(sums *s, double value, uint32_t next_depth)
{
    const job *j = s->job;
    uint32_t leaf = j->tensor->list.order - 1;
    bool is_factored = j->format.is_factored;
    double product[MOST_RANK];
    double row[MOST_RANK];
    for (uint64_t r = 0; r < j->rank; r++)
        product[r] = value;
    for (uint32_t level = leaf; level > 0; level--) {
        sw_load_elements(j->precision, s->rows[level], row, j->rank);
        double *sum = s->open + (level - 1) * j->rank;
        bool goes_on = level > 1 && (!is_factored || next_depth < level);
        for (uint64_t r = 0; r < j->rank; r++) {
            product[r] = product[r] * row[r] + (is_factored || !goes_on ? sum[r] : 0);
            sum[r] = goes_on ? 0 : product[r];
        }
        if (!goes_on)
            return;
    }
}

void sums_flush(sums *s, unsigned char *row, bool adds)
{
    const job *j = s->job;
    double before[MOST_RANK];
    sw_load_elements(j->precision, row, before, j->rank);
    for (uint64_t r = 0; adds && r < j->rank; r++)
        s->open[r] += before[r];
    sw_store_elements(j->precision, row, s->open, j->rank);
    memset(s->open, 0, j->rank * sizeof(double));
}

void add_row(const job *j, unsigned char *to, const unsigned char *from)
{
    double sum[MOST_RANK];
    double more[MOST_RANK];
    sw_load_elements(j->precision, to, sum, j->rank);
    sw_load_elements(j->precision, from, more, j->rank);
    for (uint64_t r = 0; r < j->rank; r++)
        sum[r] += more[r];
    sw_store_elements(j->precision, to, sum, j->rank);
}

static double factor_value(uint32_t mode, uint64_t row, uint64_t column)
{
    return (double)((row + column + mode) % 7 + 1) / 8;
}

void fill_factor(const job *j, uint32_t mode, const sw_array *factor)
{
    double values[MOST_RANK];
    for (uint64_t row = 0; row < j->tensor->dims[mode]; row++) {
        for (uint64_t r = 0; r < j->rank; r++)
            values[r] = factor_value(mode, row, r);
        sw_store_elements(j->precision, factor->data + row * j->row_bytes, values, j->rank);
    }
}

void fill_output(const mode_run *run)
{
    size_t row_bytes = run->job->row_bytes;
    memset(run->output->data, 0, run->output->bytes);
    for (uint32_t slice = 0; slice < run->summary->nodes[0]; slice++)
        memset(run->output->data + run->summary->slice_rows[slice] * row_bytes, 0xFF, row_bytes);
}

typedef struct expectation {
    double sum, magnitude; /* the second is the sum without signs */
} expectation;

static expectation *multiply_plainly(const job *j, uint32_t output_mode)
{
    const nonzeros *list = &j->tensor->list;
    expectation *all = sw_large_alloc(j->tensor->dims[output_mode], j->rank * sizeof *all);
    for (uint32_t n = 0; n < list->count; n++) {
        const uint32_t *indices = indices_of(list, n);
        for (uint64_t r = 0; r < j->rank; r++) {
            double term = list->values[n];
            for (uint32_t mode = 0; mode < list->order; mode++)
                term *= mode == output_mode ? 1 : factor_value(mode, indices[mode], r);
            all[indices[output_mode] * j->rank + r].sum += term;
            all[indices[output_mode] * j->rank + r].magnitude += fabs(term);
        }
    }
    return all;
}

double check_output(sw_core *host, const mode_run *run)
{
    const job *j = run->job;
    uint32_t mode = run->view.modes[0];
    g_autofree expectation *expected = multiply_plainly(j, mode);
    bool is_single = j->precision == SW_F32;
    double squares = 0;
    double found[MOST_RANK];
    for (uint32_t row = 0, slice = 0; row < j->tensor->dims[mode]; row++) {
        const uint32_t *start = run->summary->slice_starts + slice;
        bool is_empty = slice == run->summary->nodes[0] || run->summary->slice_rows[slice] != row;
        slice += !is_empty;
        /* Each term may round the sum once. */
        double roundings = is_empty ? 0 : (double)(start[1] - start[0]) + 2 * MOST_ORDER;
        sw_load_elements(j->precision, run->output->data + (size_t)row * j->row_bytes, found,
                         j->rank);
        for (uint64_t r = 0; r < j->rank; r++) {
            expectation e = expected[row * j->rank + r];
            double tolerance = roundings * (is_single ? FLT_EPSILON * e.magnitude + FLT_MIN
                                                      : DBL_EPSILON * e.magnitude + DBL_MIN);
            if (r == 0 || !(fabs(found[r] - e.sum) <= tolerance))
                sw_check(host, fabs(found[r] - e.sum) <= tolerance,
                         "row %u of mode %u has %.17g, not %.17g", row + 1, mode + 1, found[r],
                         e.sum);
            squares += found[r] * found[r];
        }
    }
    return sqrt(squares);
}
