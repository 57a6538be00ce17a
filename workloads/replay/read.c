/* Reads the text of a recorded stream. */
#include "replay.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_CALLS ((uint64_t)1 << 28)
enum {
    MOST_GROUPS = 64,
    MOST_CORES = 255
};

typedef struct parser {
    sw_plan *plan;
    sw_reader *reader;
    recorded *stream;
    script *current, *host; /* of the current group */
} parser;

static char *skip_spaces(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static bool ends_word(char c)
{
    return c == '\0' || c == ' ' || c == '\t' || c == '#';
}

/* The next line that is neither blank nor a comment. */
static char *next_line(parser *p)
{
    for (char *line; (line = sw_read_line(p->reader));) {
        line = skip_spaces(line);
        if (*line && *line != '#')
            return line;
    }
    return NULL;
}

static bool read_number(const parser *p, char **text, char letter, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    if (letter == 'r') {
        double real = strtod(*text, text);
        memcpy(number, &real, sizeof real);
        return real < 1e300;
    }
    for (*number = 0; isdigit((unsigned char)**text); ++*text)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number))
            return false;
    if (letter == 'a')
        return p->host && *number < p->host->arrays;
    return letter == 'n' || *number <= (uint64_t)(letter == 't' ? SW_MAX_TOKENS : letter - '0');
}

static bool read_call(const parser *p, char *line, call *c)
{
    size_t length = 0;
    while (!ends_word(line[length]))
        length++;
    for (c->verb = 0; c->verb < SW_VERBS; c->verb++) {
        const char *name = sw_verb_form_of(c->verb).name;
        if (tolower((unsigned char)*line) == *name && strncasecmp(line, name, length) == 0 &&
            !name[length])
            break;
    }
    if (c->verb == SW_VERBS)
        return sw_refuse_line(p->reader, "unknown operation `%.*s`\ndocs/traces.md lists them",
                              (int)(length % 64), line);
    sw_verb_form form = sw_verb_form_of(c->verb);
    char *text = skip_spaces(line + length);
    for (size_t i = 0; form.numbers[i]; i++, text = skip_spaces(text))
        if (!read_number(p, &text, form.numbers[i], &c->numbers[i]) || !ends_word(*text))
            return sw_refuse_line(p->reader,
                                  "number %zu of `%s` is missing or out of range\n"
                                  "docs/traces.md gives the format",
                                  i + 1, form.name);
    return !*text || *text == '#' ||
           sw_refuse_line(p->reader, "`%s` takes %zu numbers\nremove the rest", form.name,
                          strlen(form.numbers));
}

static void pack(const parser *p, const call *c)
{
    script *s = p->current;
    if (!s->last || s->last->used + LONGEST_PACKED_CALL > SCRIPT_CHUNK) {
        chunk *fresh = sw_plan_alloc(p->plan, sizeof *fresh);
        *(s->last ? &s->last->next : &s->first) = fresh;
        s->last = fresh;
    }
    unsigned char *out = s->last->bytes + s->last->used;
    *out++ = (unsigned char)c->verb;
    /* Seven bits to a byte, with the top bit set on all but a number's last. */
    for (size_t i = 0; sw_verb_form_of(c->verb).numbers[i]; i++) {
        uint64_t number = c->numbers[i];
        for (; number >= 0x80; number >>= 7)
            *out++ = (unsigned char)(number | 0x80);
        *out++ = (unsigned char)number;
    }
    s->last->used = (size_t)(out - s->last->bytes);
}

static bool switch_core(parser *p, const call *c)
{
    const recorded *r = p->stream;
    bool is_host = c->verb == SW_VERB_HOST;
    if (c->numbers[0] >= r->groups || (!is_host && c->numbers[1] >= r->cores))
        return sw_refuse_line(p->reader,
                              "there is no such core\nthe `machine` line has %" PRIu64
                              " groups of %" PRIu64,
                              r->groups, r->cores);
    p->host = script_of(r, c->numbers[0], r->cores);
    p->current = is_host ? p->host : script_of(r, c->numbers[0], c->numbers[1]);
    return true;
}

static bool take_call(parser *p, const call *c)
{
    recorded *r = p->stream;
    if (c->verb == SW_VERB_HOST || c->verb == SW_VERB_CORE)
        return switch_core(p, c);
    if (c->verb == SW_VERB_FLOPS) {
        memcpy(&r->flops, &c->numbers[0], sizeof r->flops);
        r->precision = (sw_precision)c->numbers[1];
        return true;
    }
    bool on_host = p->current == p->host;
    if (!p->current || c->verb == SW_VERB_MACHINE || (on_host && c->verb == SW_VERB_RETURN))
        return sw_refuse_line(p->reader,
                              "`%s` is out of place\noperations follow a `host` or `core` line",
                              sw_verb_form_of(c->verb).name);
    if (++r->calls > MOST_CALLS)
        return sw_refuse_line(p->reader,
                              "more than the limit of 2^28 operations\nrecord fewer steps");
    p->current->launches +=
        on_host ? c->verb == SW_VERB_SPAWN || c->verb == SW_VERB_WAKE : c->verb == SW_VERB_RETURN;
    p->current->gathered = c->verb == SW_VERB_GATHER ? p->current->gathered + 1 : 0;
    p->current->longest_gather = p->current->gathered > p->current->longest_gather
                                     ? p->current->gathered
                                     : p->current->longest_gather;
    p->current->arrays += c->verb == SW_VERB_ARRAY;
    pack(p, c);
    return true;
}

static bool read_header(parser *p)
{
    char *line = next_line(p);
    if (!line || strncasecmp(line, SW_STREAM_MAGIC, strlen(SW_STREAM_MAGIC)) != 0)
        return sw_refuse_line(p->reader,
                              "not a recorded stream, which starts with `" SW_STREAM_MAGIC "`\n"
                              "`swsim run --record` writes one");
    long version = strtol(line + strlen(SW_STREAM_MAGIC), NULL, 10);
    if (version < 1 || version > SW_STREAM_VERSION)
        return sw_refuse_line(
            p->reader,
            "the stream has version %ld, and this swsim reads up to %d\nuse a newer swsim", version,
            SW_STREAM_VERSION);
    call c = {.verb = SW_VERB_END};
    line = next_line(p);
    if (!line || !read_call(p, line, &c) || c.verb != SW_VERB_MACHINE ||
        c.numbers[0] - 1 >= MOST_GROUPS || c.numbers[1] - 1 >= MOST_CORES)
        return sw_refuse_line(
            p->reader, "expected `machine GROUPS CORES`\nwith 1 to %d groups of 1 to %d cores",
            MOST_GROUPS, MOST_CORES);
    *p->stream = (recorded){
        c.numbers[0], c.numbers[1], .flops = -1,
        .scripts = sw_plan_alloc(p->plan, c.numbers[0] * (c.numbers[1] + 1) * sizeof(script))};
    return true;
}

static bool check_launches(const parser *p)
{
    const recorded *r = p->stream;
    for (uint64_t group = 0; group < r->groups; group++)
        for (uint64_t core = 0; core < r->cores; core++)
            if (script_of(r, group, core)->launches != script_of(r, group, r->cores)->launches)
                return sw_refuse_line(p->reader,
                                      "core %" PRIu64 " of group %" PRIu64
                                      " does not have a `return` "
                                      "for each `spawn`\nend each of its kernels with one",
                                      core, group);
    return true;
}

const recorded *read_stream(sw_plan *plan, const char *path)
{
    parser p = {plan, sw_open(plan, path), .stream = sw_plan_alloc(plan, sizeof(recorded))};
    if (!p.reader || !read_header(&p))
        return NULL;
    call c = {.verb = SW_VERB_MACHINE};
    for (char *line; c.verb != SW_VERB_END && (line = next_line(&p));)
        if (!read_call(&p, line, &c) || (c.verb != SW_VERB_END && !take_call(&p, &c)))
            return NULL;
    if (c.verb != SW_VERB_END || next_line(&p)) {
        sw_refuse_line(
            p.reader,
            "the stream's last line is not its `end`\nif it was cut short, record it again");
        return NULL;
    }
    return check_launches(&p) ? p.stream : NULL;
}
