#include "hpcg/serial.h"

enum {
    NONZERO_BYTES = sizeof(double) + sizeof(uint32_t),
    ROW_BYTES = sizeof(uint32_t) + 2 * sizeof(double) /* its start, and two vectors' elements */
};

static uint64_t stored_bytes(const matrix *m)
{
    return m->nonzeros * NONZERO_BYTES + m->rows * sizeof(uint32_t);
}

/* What lies between two passes over a level's matrix or vectors. */
static uint64_t footprint(const problem *p, uint32_t level)
{
    const matrix *m = &p->matrices[level][STEP_PRODUCT];
    return m->nonzeros * NONZERO_BYTES + (uint64_t)m->rows * ROW_BYTES;
}

void serial_init(serial *s, sw_core *host, const job *j)
{
    *s = (serial){host, j, .data = sw_array_alloc(host, "CSR matrix", footprint(&j->problem, 0))};
}

/* Follows a pass's reads of the vector, line by line. The distance between two is the matrix that
 * streams by meanwhile, and the lines that had to come from beyond it. */
static void tally_gathers(const matrix *m, uint64_t line_bytes, uint64_t cold, reuse_tally *tally)
{
    int shift = __builtin_ctzll(line_bytes / sizeof(double));
    g_autofree uint64_t *last_read = sw_large_alloc((m->columns >> shift) + 1, sizeof *last_read);
    uint64_t streamed = 1;
    uint64_t recent = 0;
    matrix_row r;
    for (uint32_t row = 0; row < m->rows; row++) {
        matrix_get_row(m, row, &r);
        uint64_t previous_row = recent;
        recent = streamed;
        for (uint32_t i = 0; i < r.count; i++) {
            uint64_t *last = &last_read[r.columns[i] >> shift];
            if (*last == 0 || *last < previous_row) {
                reuse_add(tally, *last == 0 ? cold : streamed - *last, line_bytes);
                streamed += line_bytes;
            }
            *last = streamed;
        }
        streamed += r.count * NONZERO_BYTES + ROW_BYTES;
    }
}

static void stream(const serial *s, sw_direction direction, uint64_t bytes, uint32_t level)
{
    sw_access(s->host, direction, sw_span(&s->data, 0, bytes), sizeof(double),
              footprint(&s->job->problem, level));
}

double serial_perform(void *context, const step *what)
{
    serial *s = context;
    const loops *l = &s->job->loops[SW_HOST];
    const matrix *m = step_matrix(&s->job->problem, what);
    bool is_sweep = what->kind == STEP_SWEEP;
    step_kind which = is_sweep ? STEP_PRODUCT : what->kind;
    uint64_t vector = m->rows * sizeof(double);
    for (int pass = 0; pass <= is_sweep; pass++) {
        /* What is updated in place is read by its store's miss. */
        if (what->y != NO_VECTOR && what->y != what->out)
            stream(s, SW_GET, vector, what->level);
        if (what->out != NO_VECTOR && !is_sweep)
            stream(s, SW_PUT, vector, what->level);
        if (which >= LEVEL_MATRICES) {
            if (what->x != what->y && what->x != what->out)
                stream(s, SW_GET, vector, what->level);
            sw_compute_cycles(s->host, vector_cycles(l, what->kind, m->rows));
            continue;
        }
        reuse_tally *gathers = &s->gathers[what->level][which];
        if (!s->is_tallied[what->level][which])
            tally_gathers(m, sw_core_machine(s->host)->line_bytes,
                          footprint(&s->job->problem, what->level), gathers);
        s->is_tallied[what->level][which] = true;
        stream(s, SW_GET, stored_bytes(m), what->level);
        reuse_charge(s->host, gathers, SW_GET, &s->data);
        sw_compute_cycles(s->host, rows_cycles(l, is_sweep, m->rows, m->nonzeros));
    }
    return 0;
}
