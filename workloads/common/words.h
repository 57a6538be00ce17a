/* The words of a line of numbers, as in Matrix Market, STG and FROSTT files. */
#ifndef COMMON_WORDS_H
#define COMMON_WORDS_H

#include "swsim/reader.h"

static inline char *skip_blanks(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* A comment may follow a word directly. */
static inline bool ends_word(char c)
{
    return c == '\0' || c == ' ' || c == '\t' || c == '#' || c == '%';
}

/* Whether only a comment, or nothing, is left. Blanks must have been skipped. */
static inline bool at_line_end(const char *text)
{
    return *text == '\0' || *text == '#' || *text == '%';
}

/* The first word of the next line that is neither blank nor a comment, or NULL. */
static inline char *next_data_line(sw_reader *reader)
{
    char *line = NULL;
    while ((line = sw_read_line(reader)) && at_line_end(line = skip_blanks(line)))
        continue;
    return line;
}

/* These move `text` to the next word if they succeed. */
static inline bool take_whole(char **text, uint64_t *value)
{
    enum {
        MOST_DIGITS = 18
    };
    char *start = *text + (**text == '+');
    char *end = start;
    uint64_t number = 0;
    for (; *end >= '0' && *end <= '9'; end++)
        number = number * 10 + (uint64_t)(*end - '0');
    if (end == start || end - start > MOST_DIGITS || !ends_word(*end))
        return false;
    *value = number;
    *text = skip_blanks(end);
    return true;
}

/* Finite only. Fortran's 1.0D+3 is accepted. */
bool take_real(char **text, double *value);

/* Refuses the line: "expected WHAT, but found `word`", and then the remedy. */
bool refuse_word(sw_reader *reader, const char *text, const char *what, const char *remedy);

#endif
