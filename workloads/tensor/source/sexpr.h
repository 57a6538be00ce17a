/* The S-expressions of an FPCore file. */
#ifndef TENSOR_SEXPR_H
#define TENSOR_SEXPR_H

#include "common/formula.h"

typedef struct sexpr {
    const char *text; /* NULL for a list */
    bool is_string;
    int line, column;
    struct sexpr *first, *next;
} sexpr;

/* The whole file as one list, which belongs to the plan. NULL if the plan is refused. */
const sexpr *sexpr_read(sw_plan *plan, const char *path);

bool sexpr_is(const sexpr *s, const char *symbol);
uint32_t sexpr_length(const sexpr *list);

#endif
