/* The FROSTT format: a line for each nonzero, with its indices and then its value. Other programs
 * put the order, the sizes or the number of nonzeros before that. */
#include "mttkrp/tensor/nonzeros.h"

#include "common/words.h"

#include <inttypes.h>
#include <math.h>

#define FORMAT "a line has an index for each mode and then a value, like `1 4 2 0.5`"

enum {
    FIRST_ROOM = 1 << 12,
    PROGRESS_STEP = 1 << 20
};

typedef struct frostt_parser {
    sw_reader *reader;
    sparse_tensor *tensor;
    uint32_t room;
    uint64_t declared;           /* nonzeros; 0 if the file does not say */
    bool has_dims;               /* from a header */
    uint32_t limits[MOST_ORDER]; /* of an index as written */
    uint32_t lowest[MOST_ORDER], highest[MOST_ORDER];
} frostt_parser;

static uint32_t count_words(char *text)
{
    uint32_t words = 0;
    for (; !at_line_end(text); text = skip_blanks(text), words++)
        while (!ends_word(*text))
            text++;
    return words;
}

/* numpy.savetxt writes whole numbers as 1.0e+00. */
static __attribute__((noinline)) bool take_whole_real(char **text, uint64_t *index)
{
    char *rest = *text;
    double real = 0;
    if (!take_real(&rest, &real) || real < 0 || real != floor(real))
        return false;
    *index = (uint64_t)fmin(real, 1e18);
    *text = rest;
    return true;
}

/* The slow way gets copies, so that the usual one keeps its variables in registers. */
static inline bool take_index(char **text, uint64_t *index)
{
    if (take_whole(text, index))
        return true;
    char *rest = *text;
    uint64_t found = 0;
    bool is_whole = take_whole_real(&rest, &found);
    *text = rest;
    *index = found;
    return is_whole;
}

static bool set_order(frostt_parser *p, uint64_t order)
{
    p->tensor->list.order = (uint32_t)order;
    return (order >= LEAST_ORDER && order <= MOST_ORDER) ||
           sw_refuse_line(p->reader, "a tensor of order %" PRIu64 ", not %d to %d\n" FORMAT, order,
                          LEAST_ORDER, MOST_ORDER);
}

static bool take_declared(frostt_parser *p, char **text)
{
    if (!take_index(text, &p->declared) || !at_line_end(*text))
        return refuse_word(p->reader, *text, "only the number of nonzeros", "correct the header");
    return p->declared <= MOST_NONZEROS ||
           sw_refuse_line(p->reader,
                          "more than the limit of 2^28 nonzeros\nuse a part of the tensor");
}

/* The number of nonzeros may follow them. */
static bool read_dims(frostt_parser *p, char *text)
{
    for (uint32_t mode = 0; mode < p->tensor->list.order; mode++) {
        uint64_t size = 0;
        if (!take_index(&text, &size))
            return refuse_word(p->reader, text, "the size of a mode",
                               "the header needs one for each");
        if (size == 0 || size > LONGEST_MODE)
            return sw_refuse_line(p->reader, "a mode of size %" PRIu64 "\nuse 1 to 2^30", size);
        p->limits[mode] = (uint32_t)size;
    }
    p->has_dims = true;
    return at_line_end(text) || take_declared(p, &text);
}

static bool refuse_index(const frostt_parser *p, uint32_t mode, uint64_t index)
{
    if (p->has_dims)
        return sw_refuse_line(p->reader,
                              "the index %" PRIu64
                              " is past the size %u that the header gives mode "
                              "%u\ncorrect one of them",
                              index, p->limits[mode], mode + 1);
    return sw_refuse_line(p->reader,
                          "the index %" PRIu64 " is past the limit of 2^30\n"
                          "number the slices of mode %u consecutively",
                          index, mode + 1);
}

static bool make_room(frostt_parser *p)
{
    nonzeros *list = &p->tensor->list;
    if (p->room == MOST_NONZEROS)
        return sw_refuse_line(p->reader,
                              "more than the limit of 2^28 nonzeros\nuse a part of the tensor");
    p->room = MAX(2 * p->room, FIRST_ROOM);
    list->indices = sw_large_realloc(list->indices, p->room, list->order * sizeof(uint32_t));
    list->values = sw_large_realloc(list->values, p->room, sizeof(double));
    return true;
}

static bool read_nonzero(frostt_parser *p, char *line)
{
    nonzeros *list = &p->tensor->list;
    if (list->count == p->room && !make_room(p))
        return false;
    uint32_t *indices = list->indices + (size_t)list->count * list->order;
    char *text = line;
    uint32_t mode = 0;
    for (uint64_t index = 0; mode < list->order && take_index(&text, &index); mode++) {
        if (index > p->limits[mode])
            return refuse_index(p, mode, index);
        indices[mode] = (uint32_t)index;
        p->lowest[mode] = MIN(p->lowest[mode], indices[mode]);
        p->highest[mode] = MAX(p->highest[mode], indices[mode]);
        if (p->highest[mode] - p->lowest[mode] == p->limits[mode])
            return sw_refuse_line(p->reader,
                                  "mode %u has both the index 0 and %u, one more than its size "
                                  "allows\ncount from 0 or from 1",
                                  mode + 1, p->limits[mode]);
    }
    char *rest = text;
    if (mode == list->order && take_real(&rest, &list->values[list->count]) && at_line_end(rest)) {
        if (++list->count % PROGRESS_STEP == 0)
            sw_progress("Nonzeros read", list->count, p->declared);
        return true;
    }
    if (count_words(line) != list->order + 1)
        return sw_refuse_line(p->reader,
                              "the line has %u numbers, but a tensor of order %u needs %u\n" FORMAT,
                              count_words(line), list->order, list->order + 1);
    return refuse_word(p->reader, text,
                       mode < list->order ? "an index of at least 0" : "a finite value", FORMAT);
}

static char *needed_line(const frostt_parser *p)
{
    char *line = next_data_line(p->reader);
    if (!line)
        sw_refuse_line(p->reader, "the file has no nonzero\n" FORMAT);
    return line;
}

/* ParTI's and the Tensor Toolbox's: the order, the sizes and perhaps the number of nonzeros. */
static bool read_long_header(frostt_parser *p, char *line)
{
    uint64_t order = 0;
    if (!take_index(&line, &order))
        return refuse_word(p->reader, line, "a nonzero or the tensor's order", FORMAT);
    if (!set_order(p, order) || (!at_line_end(line) && !take_declared(p, &line)) ||
        !(line = needed_line(p)))
        return false;
    if (count_words(line) != order)
        return sw_refuse_line(p->reader,
                              "expected the sizes of %" PRIu64 " modes\n"
                              "put them on the line after the order",
                              order);
    if (!read_dims(p, line) || !(line = needed_line(p)))
        return false;
    return count_words(line) == 1 ? take_declared(p, &line) : read_nonzero(p, line);
}

/* Reads any header, and perhaps some nonzeros. */
static bool read_start(frostt_parser *p)
{
    bool has_banner = false;
    char *line = NULL;
    while ((line = sw_read_line(p->reader)) && at_line_end(line = skip_blanks(line)))
        has_banner |= g_ascii_strncasecmp(line, "%%MatrixMarket", strlen("%%MatrixMarket")) == 0;
    if (!line || (g_ascii_strncasecmp(line, "sptensor", strlen("sptensor")) == 0))
        line = needed_line(p);
    if (!line)
        return false;
    uint32_t words = count_words(line);
    if (words < LEAST_ORDER)
        return read_long_header(p, line);
    if (has_banner)
        return set_order(p, words - 1) && read_dims(p, line);
    /* Sizes alone can be told only by the longer line that follows them. */
    g_autofree char *first = g_strdup(line);
    int first_place = sw_line_number(p->reader);
    line = next_data_line(p->reader);
    int second_place = sw_line_number(p->reader);
    sw_set_line_number(p->reader, first_place);
    bool is_sizes =
        line && count_words(line) == words + 1 && strcspn(first, ".eE") >= strcspn(first, "#%");
    bool valid = set_order(p, words - !is_sizes) &&
                 (is_sizes ? read_dims(p, first) : read_nonzero(p, first));
    sw_set_line_number(p->reader, second_place);
    return valid && (!line || read_nonzero(p, line));
}

/* A mode counts from 1 unless it has a 0. */
static void count_from_zero(const frostt_parser *p)
{
    sparse_tensor *t = p->tensor;
    uint32_t order = t->list.order;
    t->has_header = p->has_dims;
    for (uint32_t mode = 0; mode < order; mode++) {
        t->bases[mode] = p->lowest[mode] > 0;
        t->dims[mode] = p->has_dims ? p->limits[mode] : p->highest[mode] + 1 - t->bases[mode];
    }
    for (uint32_t *own = t->list.indices, *end = own + (size_t)t->list.count * order; own < end;)
        for (uint32_t mode = 0; mode < order; mode++)
            *own++ -= t->bases[mode];
}

const sparse_tensor *frostt_read(sw_plan *plan, const char *path)
{
    frostt_parser p = {sw_open(plan, path), tensor_new(plan), .room = 0};
    for (uint32_t mode = 0; mode < MOST_ORDER; mode++)
        p.limits[mode] = p.lowest[mode] = LONGEST_MODE;
    if (!p.reader || !read_start(&p))
        return NULL;
    for (char *line; (line = next_data_line(p.reader));)
        if (!read_nonzero(&p, line))
            return NULL;
    uint32_t count = p.tensor->list.count;
    if (count == 0)
        needed_line(&p);
    else if (p.declared > 0 && p.declared != count)
        sw_refuse_line(p.reader,
                       "the file has %u nonzeros, but declares %" PRIu64
                       "\nit may be cut short; otherwise correct the header",
                       count, p.declared);
    if (sw_refused(plan))
        return NULL;
    count_from_zero(&p);
    tensor_finish(p.tensor);
    return p.tensor;
}

static bool has_empty_end(const sparse_tensor *t)
{
    uint32_t reached = 0;
    for (uint32_t n = 0; n < t->list.count; n++)
        for (uint32_t mode = 0; mode < t->list.order; mode++)
            reached |= (uint32_t)(indices_of(&t->list, n)[mode] + 1 == t->dims[mode]) << mode;
    return reached + 1 != 1U << t->list.order;
}

void frostt_write(sw_plan *plan, const sparse_tensor *t, const char *path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    /* Not every program reads a header, so there is one only if a last slice is empty. */
    if (has_empty_end(t)) {
        g_string_append_printf(text, "%u\n", t->list.order);
        for (uint32_t mode = 0; mode < t->list.order; mode++)
            g_string_append_printf(text, "%u%c", t->dims[mode],
                                   mode + 1 < t->list.order ? ' ' : '\n');
    }
    for (uint32_t n = 0; n < t->list.count; n++) {
        char line[MOST_ORDER * sizeof "1073741824" + G_ASCII_DTOSTR_BUF_SIZE];
        int length = 0;
        for (uint32_t mode = 0; mode < t->list.order; mode++)
            length += g_snprintf(line + length, sizeof "1073741824 ", "%u ",
                                 indices_of(&t->list, n)[mode] + 1);
        g_ascii_dtostr(line + length, G_ASCII_DTOSTR_BUF_SIZE, t->list.values[n]);
        g_string_append_c(g_string_append(text, line), '\n');
    }
    sw_output(plan, path, text->str);
}
