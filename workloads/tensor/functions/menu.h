/* The ways to compute one call, with what each costs and roughly how accurate it is. */
#ifndef TENSOR_MENU_H
#define TENSOR_MENU_H

#include "tensor/functions/function.h"

typedef enum table_use {
    TABLES_WHERE_THEY_PAY,
    TABLES_IN_LDM,
    TABLES_BY_GLD,
    NO_TABLES
} table_use;

typedef struct menu_options {
    table_use tables;
    uint32_t rows;       /* 0 for any. A function that cannot have so many gets fewer */
    uint64_t most_bytes; /* of a table whose size is left open */
    bool simd;
} menu_options;

typedef struct variant {
    recipe recipe;
    accuracy accuracy;
    uint64_t table_bytes;
    double cycles; /* for each element of a long row */
} variant;

typedef struct menu {
    uint32_t count; /* 0 if the precision cannot serve this call */
    variant variants[];
} menu;

/* It belongs to the plan. */
const menu *menu_for(sw_plan *plan, const call *c, menu_options options);

#endif
