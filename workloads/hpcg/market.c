/* The Matrix Market format. */
#include "hpcg/matrix.h"

#include "common/words.h"

#include <inttypes.h>

#define BANNER "it starts like `%%MatrixMarket matrix coordinate real general`"

typedef struct entry {
    uint32_t row, column;
    double value;
} entry;

typedef struct market_parser {
    sw_reader *reader;
    bool is_dense, is_pattern;
    int mirror; /* the factor on an entry's mirror image; 0 if there is none */
    uint64_t size, declared;
    bool has_side[2]; /* below and above the diagonal */
    GArray *entries;
} market_parser;

static int word_among(const char *word, const char *const *choices)
{
    for (int i = 0; word && choices[i]; i++)
        if (g_ascii_strcasecmp(word, choices[i]) == 0)
            return i;
    return -1;
}

static bool read_banner(market_parser *p)
{
    char *line = NULL;
    while ((line = sw_read_line(p->reader)) && !*skip_blanks(line))
        continue;
    const char *words[5] = {NULL};
    for (size_t i = 0; line && i < G_N_ELEMENTS(words); i++)
        words[i] = strtok_r(NULL, " \t", &line);
    if (word_among(words[0], (const char *[]){"%%MatrixMarket", "%MatrixMarket", NULL}) < 0 ||
        word_among(words[1], (const char *[]){"matrix", NULL}) < 0)
        return sw_refuse_line(p->reader, "not a matrix in the Matrix Market format\n%s", BANNER);
    int format = word_among(words[2], (const char *[]){"coordinate", "array", NULL});
    int field = word_among(
        words[3], (const char *[]){"complex", "pattern", "real", "double", "integer", NULL});
    int symmetry = word_among(
        words[4], (const char *[]){"skew-symmetric", "general", "symmetric", "hermitian", NULL});
    if (field == 0)
        return sw_refuse_line(p->reader, "the matrix is complex\nHPCG's kernels need a real one");
    if (format < 0 || field < 0 || symmetry < 0 || (format == 1 && field == 1))
        return sw_refuse_line(p->reader, "cannot read the banner's format, field and symmetry\n%s",
                              BANNER);
    p->is_dense = format == 1;
    p->is_pattern = field == 1;
    p->mirror = MIN(symmetry - 1, 1);
    return true;
}

static bool read_sizes(market_parser *p)
{
    char *text = next_data_line(p->reader);
    uint64_t columns = 0;
    if (!text || !take_whole(&text, &p->size) || !take_whole(&text, &columns) ||
        !(p->is_dense || take_whole(&text, &p->declared)) || !at_line_end(text))
        return sw_refuse_line(p->reader, "expected the sizes\nwrite ROWS COLUMNS%s",
                              p->is_dense ? "" : " ENTRIES");
    if (p->size != columns)
        return sw_refuse_line(p->reader,
                              "the matrix is rectangular, %" PRIu64 " by %" PRIu64
                              "\nHPCG's kernels need a square one",
                              p->size, columns);
    if (p->is_dense && p->size <= MOST_ROWS)
        p->declared = p->mirror == 0  ? p->size * p->size
                      : p->mirror > 0 ? p->size * (p->size + 1) / 2
                                      : p->size * (p->size - 1) / 2;
    return (p->size - 1 < MOST_ROWS && p->declared <= MOST_NONZEROS) ||
           sw_refuse_line(p->reader, "the sizes pass the limits\n"
                                     "a matrix has 1 to 2^25 rows, and at most 2^28 entries");
}

static bool take_index(const market_parser *p, char **text, uint32_t *index)
{
    uint64_t number = 0;
    if (!take_whole(text, &number))
        return refuse_word(p->reader, *text, "an index", "an entry is ROW COLUMN VALUE");
    *index = (uint32_t)(number - 1);
    return number - 1 < p->size ||
           sw_refuse_line(p->reader,
                          "the index %" PRIu64
                          " is outside the matrix\nthey run from 1 to %" PRIu64,
                          number, p->size);
}

/* A dense matrix goes down its columns. */
static void next_dense_place(const market_parser *p, entry *e)
{
    if (++e->row < p->size)
        return;
    e->column++;
    e->row = p->mirror == 0 ? 0 : e->column + (p->mirror < 0);
}

static bool read_entries(market_parser *p)
{
    entry e = {p->mirror < 0, 0, 1};
    uint64_t count = 0;
    for (char *text; (text = next_data_line(p->reader)); count++) {
        if (count == p->declared)
            return sw_refuse_line(
                p->reader, "more than the %" PRIu64 " entries declared\ncorrect the line of sizes",
                p->declared);
        if (!p->is_dense && !(take_index(p, &text, &e.row) && take_index(p, &text, &e.column)))
            return false;
        if (!p->is_pattern && !take_real(&text, &e.value))
            return refuse_word(p->reader, text, "a finite value",
                               "a file without values is a `pattern` in its banner");
        if (!at_line_end(text))
            return refuse_word(p->reader, text, "the end of the entry", "check the banner's field");
        g_array_append_val(p->entries, e);
        if (p->is_dense)
            next_dense_place(p, &e);
    }
    return count == p->declared ||
           sw_refuse_line(p->reader,
                          "the file has %" PRIu64 " of its %" PRIu64 " entries\nit is cut short",
                          count, p->declared);
}

static void add_mirror_images(market_parser *p)
{
    for (guint i = 0, count = p->entries->len; p->mirror != 0 && i < count; i++) {
        entry e = g_array_index(p->entries, entry, i);
        if (e.row == e.column)
            continue;
        p->has_side[e.row < e.column] = true;
        g_array_append_vals(p->entries, &(entry){e.column, e.row, p->mirror * e.value}, 1);
    }
}

/* A stable counting sort. */
static void sort_entries(const entry *from, entry *to, uint32_t count, uint32_t size, bool by_row)
{
    g_autofree uint32_t *next = sw_large_alloc(size + 1, sizeof *next);
    for (uint32_t i = 0; i < count; i++)
        next[(by_row ? from[i].row : from[i].column) + 1]++;
    for (uint32_t i = 0; i < size; i++)
        next[i + 1] += next[i];
    for (uint32_t i = 0; i < count; i++)
        to[next[by_row ? from[i].row : from[i].column]++] = from[i];
}

/* Entries in the same place are summed. */
static matrix compress(sw_plan *plan, GArray *all, uint32_t size)
{
    entry *entries = (entry *)all->data;
    g_autofree entry *by_column = sw_large_alloc(all->len, sizeof *by_column);
    sort_entries(entries, by_column, all->len, size, false);
    sort_entries(by_column, entries, all->len, size, true);
    uint32_t *starts = sw_plan_alloc(plan, (size + 1) * sizeof *starts);
    uint32_t *indices = sw_plan_alloc(plan, all->len * sizeof *indices);
    double *values = sw_plan_alloc(plan, all->len * sizeof *values);
    uint32_t count = 0;
    for (uint32_t row = 0, i = 0; row < size; starts[++row] = count) {
        for (; i < all->len && entries[i].row == row; i++) {
            count += count == starts[row] || indices[count - 1] != entries[i].column;
            indices[count - 1] = entries[i].column;
            values[count - 1] += entries[i].value;
        }
    }
    return (matrix){MATRIX_STORED, size, size, count, .starts = starts, indices, values};
}

static double value_at(const matrix *m, uint32_t row, uint32_t column)
{
    uint32_t low = m->starts[row];
    for (uint32_t high = m->starts[row + 1]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (m->indices[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low < m->starts[row + 1] && m->indices[low] == column ? m->values[low] : 0;
}

static void inspect(market_file *file, bool is_mirrored)
{
    const matrix *m = &file->matrix;
    file->is_symmetric = true;
    for (uint32_t row = m->rows; row-- > 0;) {
        if (value_at(m, row, row) == 0) {
            file->bad_diagonals++;
            file->first_bad_diagonal = row;
        }
        for (uint32_t i = m->starts[row]; i < m->starts[row + 1]; i++) {
            file->explicit_zeros += m->values[i] == 0;
            file->is_symmetric = file->is_symmetric &&
                                 (is_mirrored || value_at(m, m->indices[i], row) == m->values[i]);
        }
    }
}

const market_file *market_read(sw_plan *plan, const char *path)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(entry));
    market_parser p = {sw_open(plan, path), .entries = entries};
    if (!p.reader || !read_banner(&p) || !read_sizes(&p) || !read_entries(&p) || sw_refused(plan))
        return NULL;
    add_mirror_images(&p);
    market_file *file = sw_plan_alloc(plan, sizeof *file);
    *file = (market_file){compress(plan, entries, (uint32_t)p.size), .stored = p.declared};
    if (p.has_side[0] && p.has_side[1] && file->matrix.nonzeros < entries->len) {
        sw_refuse_at(plan, path, 1,
                     "the banner says symmetric, but entries stand on both sides of the diagonal\n"
                     "keep one triangle, or write `general`");
        return NULL;
    }
    inspect(file, p.mirror > 0);
    return file;
}
