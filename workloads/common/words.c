#include "common/words.h"

#include <glib.h>
#include <math.h>

/* Plain decimals of up to 15 digits. Both they and their power of ten are exact in a double, so one
 * division rounds as strtod does. */
static bool take_short_decimal(char **text, double *value)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    char *start = *text + (**text == '-');
    char *end = start;
    uint64_t digits = 0;
    for (; *end >= '0' && *end <= '9'; end++)
        digits = digits * 10 + (uint64_t)(*end - '0');
    size_t whole = (size_t)(end - start);
    char *fraction = end += *end == '.';
    for (; *end >= '0' && *end <= '9'; end++)
        digits = digits * 10 + (uint64_t)(*end - '0');
    size_t places = (size_t)(end - fraction);
    if (whole + places - 1 >= G_N_ELEMENTS(powers) - 1 || !ends_word(*end))
        return false;
    *value = (double)(int64_t)digits / (start > *text ? -powers[places] : powers[places]);
    *text = skip_blanks(end);
    return true;
}

bool take_real(char **text, double *value)
{
    char *end = *text;
    if (take_short_decimal(text, value))
        return true;
    *value = g_ascii_strtod(*text, &end);
    if (end > *text && (*end == 'D' || *end == 'd')) {
        *end = 'e';
        *value = g_ascii_strtod(*text, &end);
    }
    if (end == *text || !ends_word(*end) || !isfinite(*value))
        return false;
    *text = skip_blanks(end);
    return true;
}

bool refuse_word(sw_reader *reader, const char *text, const char *what, const char *remedy)
{
    if (at_line_end(text))
        return sw_refuse_line(reader, "expected %s, but the line ends\n%s", what, remedy);
    return sw_refuse_line(reader, "expected %s, but found `%.*s`\n%s", what,
                          (int)MIN(strcspn(text, " \t"), 40), text, remedy);
}
