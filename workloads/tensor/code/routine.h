/* The instructions for one element. The same routine is timed, run, and written out as C. */
#ifndef TENSOR_ROUTINE_H
#define TENSOR_ROUTINE_H

#include "tensor/precision/graph.h"

typedef enum step_kind {
    STEP_INPUT,
    STEP_CONSTANT,
    STEP_CONVERT,
    STEP_NEGATE,
    STEP_ABS,
    STEP_MIN,
    STEP_MAX,
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_SQRT,
    STEP_FMA,
    STEP_COPYSIGN,
    STEP_SELECT,   /* a < 0 ? b : c */
    STEP_FLIP,     /* a, negated if the integer b is odd */
    STEP_SCALE,    /* a * 2^floor(b / number), where that is a normal number */
    STEP_EXPONENT, /* the e with a = 2^e m, and LEAST_MANTISSA <= m < 2 LEAST_MANTISSA */
    STEP_MANTISSA, /* that m */
    STEP_LOOKUP,   /* in the table `index`, at the row for the integer a and the column `number` */
    STEP_KINDS
} step_kind;

/* Near the root of one half, and exact in every precision. */
#define LEAST_MANTISSA 0.70703125

typedef uint32_t step_id;

typedef struct step {
    step_kind kind;
    sw_precision precision; /* also of the operands, except in STEP_CONVERT */
    step_id operands[3];    /* those that it lacks repeat the first */
    uint32_t index;         /* of an input or a table; it keeps unrelated constants apart */
    double number;
} step;

/* The integer k has row (k - first) mod rows, and `rows` is a power of two. */
typedef struct table {
    char name[48]; /* equal names mean equal contents */
    sw_precision precision;
    uint32_t rows, columns;
    int32_t first;
    uint64_t offset; /* in the image */
} table;

typedef struct routine {
    GArray *steps, *tables;
    GByteArray *image; /* all the tables, packed. It stays zero in a draft */
    step_id result;
} routine;

routine *routine_new(void);
void routine_free(routine *r);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(routine, routine_free)

static inline const step *routine_step(const routine *r, step_id id)
{
    return &g_array_index(r->steps, step, id);
}

static inline const table *routine_table(const routine *r, uint32_t index)
{
    return &g_array_index(r->tables, table, index);
}

static inline uint32_t step_arity(const step *s)
{
    return s->kind <= STEP_CONSTANT ? 0 : 3;
}

/* These reuse an equal step or table. A new table is zero, and sets `is_new`. */
step_id routine_add(routine *r, step s);
uint32_t routine_add_table(routine *r, table t, bool *is_new);

void routine_set_row(routine *r, uint32_t index, uint32_t row, const double *values);

/* Whether each step leads to the result. Free with g_free. */
bool *routine_live_steps(const routine *r);

enum {
    RUN_BLOCK = 64
};
typedef double value_block[RUN_BLOCK];

/* Runs up to RUN_BLOCK elements, whose inputs are already rounded. `values` has a block for each
 * step, and `image` is a copy of the tables. Returns the results. */
const double *routine_run(const routine *r, const unsigned char *image, value_block *inputs,
                          uint32_t count, value_block *values);

#endif
