#include "common/words.h"

#include <glib.h>
#include <math.h>

bool take_real(char **text, double *value)
{
    char *end = *text;
    uint64_t whole = 0;
    if (take_whole(text, &whole)) {
        *value = (double)whole;
        return true;
    }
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
