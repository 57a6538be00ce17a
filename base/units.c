#include "base/units.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

typedef struct unit {
    const char *name;
    double scale;
    bool printed;
} unit;

/* Largest first. Sunway's documents write KB for 1,024 bytes, but GB/s for 10^9. */
static const unit size_units[] = {
    {"TiB", 0x1p40, true}, {"TB", 0x1p40, false}, {"GiB", 0x1p30, true}, {"GB", 0x1p30, false},
    {"G", 0x1p30, false},  {"MiB", 0x1p20, true}, {"MB", 0x1p20, false}, {"M", 0x1p20, false},
    {"KiB", 0x1p10, true}, {"KB", 0x1p10, false}, {"K", 0x1p10, false},  {"B", 1, true},
    {"bytes", 1, false},   {NULL, 0, false}};
static const unit time_units[] = {{"s", 1, true},       {"ms", 1e-3, true},  {"us", 1e-6, true},
                                  {"µs", 1e-6, false},  {"μs", 1e-6, false}, {"ns", 1e-9, true},
                                  {"ps", 1e-12, false}, {NULL, 0, false}};
static const unit cycle_units[] = {{"cycles", 1, true}, {"cycle", 1, false}, {NULL, 0, false}};
static const unit frequency_units[] = {
    {"GHz", 1e9, true}, {"MHz", 1e6, true}, {"kHz", 1e3, false}, {"Hz", 1, true}, {NULL, 0, false}};
static const unit bandwidth_units[] = {
    {"TB/s", 1e12, true}, {"GiB/s", 0x1p30, false}, {"GB/s", 1e9, true}, {"MiB/s", 0x1p20, false},
    {"MB/s", 1e6, true},  {"B/s", 1, true},         {NULL, 0, false}};
static const unit no_units[] = {{NULL, 0, false}};

static const struct {
    const unit *units;
    bool needs_unit;
    const char *example;
} quantities[] = {
    [SW_PARAM_COUNT] = {no_units, false, "64"},
    [SW_PARAM_BYTES] = {size_units, false, "128 B"},
    [SW_PARAM_CAPACITY] = {size_units, true, "64 KiB"},
    [SW_PARAM_NUMBER] = {no_units, false, "0.5"},
    [SW_PARAM_TIME] = {time_units, true, "20 us"},
    [SW_PARAM_CYCLES] = {cycle_units, true, "7 cycles"},
    [SW_PARAM_FREQUENCY] = {frequency_units, true, "1.45 GHz"},
    [SW_PARAM_BANDWIDTH] = {bandwidth_units, true, "10 GB/s"},
};

bool type_is_numeric(sw_param_type type)
{
    return type <= SW_PARAM_BANDWIDTH;
}

bool type_is_whole(sw_param_type type)
{
    return type <= SW_PARAM_CAPACITY;
}

static const unit *find_unit(const unit *units, const char *name)
{
    /* Letter case is free, except that Gb/s means bits. */
    if (g_ascii_isupper(name[0]) && g_str_has_suffix(name, "b/s"))
        return NULL;
    for (; units->name; units++)
        if (g_ascii_strcasecmp(units->name, name) == 0)
            return units;
    return NULL;
}

static bool ask_for_form(sw_param_type type, error *err)
{
    error_add_line(err, "write it like `%s`", quantities[type].example);
    const char *separator = "; the units are ";
    for (const unit *u = quantities[type].units; u->name; u++) {
        if (u->printed) {
            g_strlcat(err->text, separator, sizeof err->text);
            g_strlcat(err->text, u->name, sizeof err->text);
            separator = ", ";
        }
    }
    return false;
}

bool quantity_parse(sw_param_type type, const char *text, double *value, error *err)
{
    /* Only decimal digits reach strtod, which would read 0x10, inf and nan too. */
    g_autofree char *digits = g_strndup(text, strspn(text, "0123456789.+-eE"));
    char *end = NULL;
    *value = g_ascii_strtod(digits, &end);
    const char *rest = text + (end - digits);
    while (g_ascii_isspace(*rest))
        rest++;
    const unit *given = find_unit(quantities[type].units, rest);
    if (end == digits || (*rest && quantities[type].units == no_units)) {
        fail(err, STATUS_BAD_INPUT, "`%s` is not a number", text);
        return ask_for_form(type, err);
    }
    if (*rest && !given) {
        fail(err, STATUS_BAD_INPUT, "`%s` has the unknown unit `%s`", text, rest);
        return ask_for_form(type, err);
    }
    if (!given && quantities[type].needs_unit && *value != 0) {
        fail(err, STATUS_BAD_INPUT, "`%s` has no unit", text);
        return ask_for_form(type, err);
    }
    *value *= given ? given->scale : 1;
    if (fabs(*value) >= LARGEST_COUNT)
        return fail(err, STATUS_BAD_INPUT, "`%s` is too large\nvalues must be below 2^53", text);
    if (type_is_whole(type) && *value != floor(*value)) {
        fail(err, STATUS_BAD_INPUT, "`%s` is not a whole number", text);
        return ask_for_form(type, err);
    }
    return true;
}

bool sw_parse_number(sw_param_type type, const char *text, double *value)
{
    error ignored;
    return type_is_numeric(type) && quantity_parse(type, text, value, &ignored);
}

bool sw_parse_extents(const char *text, sw_extents *extents)
{
    error ignored;
    return extents_parse(text, extents, &ignored);
}

sw_text quantity_format(sw_param_type type, double value, int digits)
{
    const unit *chosen = NULL;
    for (const unit *u = quantities[type].units; u->name; u++) {
        if (!u->printed)
            continue;
        chosen = u;
        bool loses_bytes =
            digits == EXACT_DIGITS && type_is_whole(type) && fmod(value, u->scale) != 0;
        if (fabs(value) >= u->scale && !loses_bytes)
            break;
    }
    double scaled = chosen ? value / chosen->scale : value;
    char format[8];
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    sw_text result;
    bool has_enough_digits = fabs(scaled) >= pow(10, digits) - 0.5 && fabs(scaled) < 1e16;
    g_ascii_formatd(result.text, sizeof result.text, has_enough_digits ? "%.0f" : format, scaled);
    if (chosen) {
        g_strlcat(result.text, " ", sizeof result.text);
        g_strlcat(result.text, chosen->name, sizeof result.text);
    }
    return result;
}

sw_text sw_format_bytes(uint64_t bytes)
{
    return quantity_format(SW_PARAM_BYTES, (double)bytes, 4);
}

sw_text sw_format_extents(const sw_extents *extents)
{
    sw_text result = {""};
    for (uint32_t axis = 0; axis < extents->rank; axis++) {
        size_t used = strlen(result.text);
        g_snprintf(result.text + used, sizeof result.text - used, "%s%" PRIu64, axis ? "x" : "",
                   extents->size[axis]);
    }
    return result;
}

bool extents_parse(const char *text, sw_extents *extents, error *err)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "×", "x", 0);
    g_auto(GStrv) parts = g_strsplit_set(plain->str, "xX*", -1);
    *extents = (sw_extents){.rank = g_strv_length(parts)};
    if (extents->rank == 0 || extents->rank > SW_MAX_RANK)
        return fail(err, STATUS_BAD_INPUT, "`%s` must have 1 to %d sizes\nwrite it like `4x8x64`",
                    text, SW_MAX_RANK);
    double product = 1;
    for (uint32_t axis = 0; axis < extents->rank; axis++) {
        const char *part = g_strstrip(parts[axis]);
        double size = g_ascii_strtod(part, NULL);
        if (part[strspn(part, "0123456789")] != '\0' || size < 1)
            return fail(err, STATUS_BAD_INPUT,
                        "`%s` is not a list of sizes\nwrite whole numbers from 1, like `4x8x64`",
                        text);
        product *= size;
        if (product >= LARGEST_COUNT)
            return fail(err, STATUS_BAD_INPUT,
                        "`%s` is too large\nthe sizes must multiply to less than 2^53", text);
        extents->size[axis] = (uint64_t)size;
    }
    return true;
}
