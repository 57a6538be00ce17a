/* Reads `read.NAME` and `write.NAME`: a size, then any of `stride S`, `halo N`, `offset S` and
 * `direct`. */
#include "loop.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define FORM "write it like `8 B`, `8 B stride 64 B` or `8 B halo 2 offset 8 B`"
#define MOST_ARRAY_BYTES 0x1p38

static const char *const words[] = {"stride", "halo", "offset", "direct"};
enum {
    WORDS = sizeof words / sizeof *words
};

static const char *next_word(const char *text, int *word)
{
    for (; *text; text++)
        for (*word = 0; *word < WORDS; ++*word)
            if (strncasecmp(text, words[*word], strlen(words[*word])) == 0)
                return text;
    return text;
}

static bool read_size(const char *start, const char *end, sw_param_type type, uint64_t *size)
{
    while (start < end && strchr(" \t=", *start))
        start++;
    while (start < end && strchr(" \t,", end[-1]))
        end--;
    char text[64];
    double value = -1;
    if (snprintf(text, sizeof text, "%.*s", (int)(end - start), start) >= (int)sizeof text ||
        !sw_parse_number(type, text, &value) || value < 0 || value > 0x1p30)
        return false;
    *size = (uint64_t)value;
    return true;
}

static bool read_operand(sw_plan *plan, const loop *l, const char *key, const char *text,
                         operand *o)
{
    uint64_t *fields[WORDS] = {&o->stride, &o->halo, &o->offset};
    int word = 0;
    const char *end = next_word(text, &word);
    bool readable = read_size(text, end, SW_PARAM_BYTES, &o->bytes) && o->bytes > 0;
    o->stride = o->bytes;
    while (readable && *end) {
        uint64_t *field = fields[word];
        const char *start = end + strlen(words[word]);
        end = next_word(start, &word);
        o->direct = o->direct || !field;
        readable = !field ? start + strspn(start, " \t,") == end
                          : read_size(start, end,
                                      field == &o->halo ? SW_PARAM_COUNT : SW_PARAM_BYTES, field);
    }
    if (!readable)
        return sw_refuse(plan, key, "%s: cannot read `%.60s`\n" FORM, key, text);
    if (o->stride < o->bytes)
        return sw_refuse(
            plan, key,
            "%s: the stride is less than the size\n"
            "a stride runs from one item's start to the next's; use `halo` for overlap",
            key);
    if (o->halo > 0 && o->direction == SW_PUT)
        return sw_refuse(plan, key, "%s: only a read can have a halo\nremove it", key);
    if ((double)(l->iterations + o->halo) * (double)o->stride > MOST_ARRAY_BYTES)
        return sw_refuse(plan, key, "%s passes the limit of 256 GiB\nuse fewer iterations", key);
    uint64_t granule = l->machine->dma_granule;
    return o->direct || (o->bytes | o->stride | o->offset) % granule == 0 ||
           sw_refuse(plan, key,
                     "%s: DMA needs the size, stride and offset in multiples of %" PRIu64
                     " B\nput several items into an iteration, or add `direct`",
                     key, granule);
}

bool read_operands(sw_plan *plan, loop *l)
{
    for (sw_direction direction = SW_GET; direction <= SW_PUT; direction++) {
        const sw_family *family = direction == SW_GET ? &l->reads : &l->writes;
        for (uint32_t i = 0; i < family->count; i++) {
            operand *o = &l->operands[l->operand_count++];
            *o = (operand){.name = family->members[i].key, .direction = direction};
            if (!read_operand(plan, l, o->name, family->members[i].value, o))
                return false;
        }
    }
    return l->operand_count > 0 ||
           sw_refuse(plan, "kind",
                     "the loop has no arrays\nadd lines like `read.x = 8 B` and `write.y = 8 B`");
}
