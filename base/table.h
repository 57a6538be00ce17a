/* CSV tables of text. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/error.h"

#include <glib.h>

typedef struct table {
    const char *path; /* interned */
    GPtrArray *rows;  /* of GPtrArray of cells; the header is not among them */
    GPtrArray *header;
    GArray *lines; /* of each row, as int */
    int header_line;
    char separator;
    GStringChunk *text;
} table;

/* Reads a table as programs and spreadsheets write it: with commas, semicolons or tabs, empty
 * rows, and titles above the header, which is the first row with a cell named `landmark`. Column
 * names come back in lower case. */
table *table_read(const char *path, const char *landmark, error *err);
void table_free(table *t);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_free)

/* -1 if there is no such column. */
int table_column(const table *t, const char *name);

/* "" for a cell or a column that is not there. */
const char *table_cell(const table *t, size_t row, int column);

/* NaN unless the cell is a number. Between semicolons it may have a decimal comma. */
double table_number(const table *t, size_t row, int column);

static inline const char *table_column_name(const table *t, int column)
{
    return t->header->pdata[column];
}

static inline origin table_origin(const table *t, size_t row)
{
    return (origin){t->path, g_array_index(t->lines, int, row)};
}

/* Appends one cell, quoted if need be, in a form that no spreadsheet takes for a formula. */
void csv_append_text(GString *csv, const char *text);

#endif
