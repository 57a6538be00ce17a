#include "study/values.h"

#include "base/units.h"

#include <math.h>

enum {
    DEEPEST_BRACES = 16,
    MOST_EXPANDED_BYTES = 64 << 20
};

#define RANGE_FORMS "write a..b, a..b+step or a..b*factor"

static bool refuse_count(error *err)
{
    return fail(err, STATUS_BAD_INPUT, "more than the limit of %d values\nuse larger steps",
                MOST_SWEEP_POINTS);
}

typedef struct range {
    sw_param_type type;
    double first, last, step;
    bool multiplies;
} range;

/* Reads the number in group `number` of the match with its own unit, or else with `shared`. */
static bool read_bound(const GMatchInfo *match, int number, const char *shared, sw_param_type type,
                       double *value)
{
    g_autofree char *digits = g_match_info_fetch(match, number);
    g_autofree char *unit = g_match_info_fetch(match, number + 1);
    g_autofree char *text =
        g_strconcat(digits && *digits ? digits : "1", " ", unit && *unit ? unit : shared, NULL);
    return sw_parse_number(type, text, value);
}

enum {
    FIRST = 1,
    LAST = 3,
    OPERATOR = 5,
    STEP = 6
};

/* A unit written once serves the whole range: 16..256*2 KiB. */
static char *last_unit(const GMatchInfo *match)
{
    static const int numbers[] = {STEP, LAST, FIRST};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char *unit = g_match_info_fetch(match, numbers[i] + 1);
        if (unit && *unit)
            return g_steal_pointer(&unit);
    }
    return g_strdup("");
}

static bool read_range(const GMatchInfo *match, range *r)
{
    static const sw_param_type types[] = {SW_PARAM_NUMBER, SW_PARAM_CYCLES,    SW_PARAM_CAPACITY,
                                          SW_PARAM_TIME,   SW_PARAM_FREQUENCY, SW_PARAM_BANDWIDTH};
    g_autofree char *shared = last_unit(match);
    g_autofree char *operation = g_match_info_fetch(match, OPERATOR);
    g_autofree char *factor = g_match_info_fetch(match, STEP);
    r->multiplies = g_strcmp0(operation, "*") == 0;
    r->step = r->multiplies ? g_ascii_strtod(factor, NULL) : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        r->type = types[i];
        if (read_bound(match, FIRST, shared, r->type, &r->first) &&
            read_bound(match, LAST, shared, r->type, &r->last) &&
            (r->multiplies || read_bound(match, STEP, shared, r->type, &r->step)))
            return true;
    }
    return false;
}

static bool add_range(GPtrArray *values, const char *text, error *err)
{
#define BOUND "(\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)\\s*([^\\s\\d.+*]*)\\s*"
    g_autoptr(GRegex) form =
        g_regex_new("^" BOUND "\\.\\.\\s*" BOUND "(?:([+*])\\s*" BOUND ")?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    range r;
    if (!g_regex_match(form, text, 0, &match) || !read_range(match, &r))
        return fail(err, STATUS_BAD_INPUT,
                    "cannot read the range `%s`\n" RANGE_FORMS
                    ", in braces if it is part of a value: {2..8*2}x64",
                    text);
    if (r.last < r.first || (r.multiplies ? r.step <= 1 || r.first <= 0 : r.step <= 0))
        return fail(err, STATUS_BAD_INPUT,
                    "the range `%s` never reaches its end\n"
                    "start at the smaller value, with a step above 0 or a factor above 1",
                    text);
    double steps = r.multiplies ? log(r.last / r.first) / log(r.step) : (r.last - r.first) / r.step;
    if (steps + values->len >= MOST_SWEEP_POINTS)
        return refuse_count(err);
    /* The margin keeps an end that rounding puts just out of reach. */
    for (int i = 0; i <= (int)(steps + 1e-9); i++) {
        double value = r.multiplies ? r.first * pow(r.step, i) : r.first + r.step * i;
        g_ptr_array_add(values, g_strdup(quantity_format(r.type, value, EXACT_DIGITS).text));
    }
    return true;
}

/* The first of `wanted` outside any brackets or quotes, or the end of the text. */
static const char *find_outside(const char *text, char wanted)
{
    bool quoted = false;
    for (int depth = 0; *text && (quoted || depth > 0 || *text != wanted); text++) {
        quoted ^= *text == '"';
        depth += quoted ? 0 : (*text == '{' || *text == '(') - (*text == '}' || *text == ')');
    }
    return text;
}

static bool add_list(GPtrArray *values, const char *text, int depth, error *err);

/* Every value of `heads`, followed by `middle`, followed by every value of `tails`. */
static GPtrArray *multiply(const GPtrArray *heads, const char *middle, const GPtrArray *tails,
                           error *err)
{
    g_autoptr(GPtrArray) product = g_ptr_array_new_with_free_func(g_free);
    size_t bytes = 0;
    for (size_t i = 0; i < (size_t)heads->len * tails->len; i++) {
        char *value =
            g_strconcat(heads->pdata[i / tails->len], middle, tails->pdata[i % tails->len], NULL);
        g_ptr_array_add(product, value);
        bytes += strlen(value);
        if (product->len > MOST_SWEEP_POINTS || bytes > MOST_EXPANDED_BYTES) {
            refuse_count(err);
            return NULL;
        }
    }
    return g_steal_pointer(&product);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the braces, which are limited
static bool add_item(GPtrArray *values, const char *text, int depth, error *err)
{
    if (text[0] == '"' && strchr(text + 1, '"') == text + strlen(text) - 1) {
        g_ptr_array_add(values, g_strndup(text + 1, strlen(text) - 2));
        return true;
    }
    if (!strchr(text, '{') && g_ascii_isdigit(text[0]) && strstr(text, ".."))
        return add_range(values, text, err);
    g_autoptr(GPtrArray) expanded = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(expanded, g_strdup(""));
    int groups = 0;
    for (const char *open; (open = strchr(text, '{'));) {
        const char *close = find_outside(open + 1, '}');
        if (*close != '}')
            return fail(err, STATUS_BAD_INPUT, "a `{` is never closed\nadd its `}`");
        if (depth + ++groups > DEEPEST_BRACES)
            return fail(err, STATUS_BAD_INPUT, "more than %d braces in one value\nuse fewer",
                        DEEPEST_BRACES);
        g_autofree char *before = g_strndup(text, (size_t)(open - text));
        g_autofree char *inside = g_strndup(open + 1, (size_t)(close - open - 1));
        g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) shorter = g_steal_pointer(&expanded);
        if (!add_list(choices, inside, depth + 1, err))
            return false;
        expanded = multiply(shorter, before, choices, err);
        if (!expanded)
            return false;
        text = close + 1;
    }
    for (size_t i = 0; i < expanded->len; i++)
        g_ptr_array_add(values, g_strconcat(expanded->pdata[i], text, NULL));
    return values->len <= MOST_SWEEP_POINTS || refuse_count(err);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool add_list(GPtrArray *values, const char *text, int depth, error *err)
{
    for (const char *end = text;; text = end + 1) {
        end = find_outside(text, ',');
        g_autofree char *item = g_strstrip(g_strndup(text, (size_t)(end - text)));
        if (*item && !add_item(values, item, depth, err))
            return false;
        if (*end == '\0')
            break;
    }
    return values->len > 0 ||
           fail(err, STATUS_BAD_INPUT, "the list of values is empty\ngive some, like `1, 2, 4`");
}

GPtrArray *values_expand(const char *text, error *err)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    if (!add_list(all, text, 0, err))
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *distinct = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < all->len; i++)
        if (g_hash_table_add(seen, all->pdata[i]))
            g_ptr_array_add(distinct, g_strdup(all->pdata[i]));
    return distinct;
}
