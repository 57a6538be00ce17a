#include "mttkrp/kernels/record.h"

static uint32_t load_word(const unsigned char *place)
{
    uint32_t word = 0;
    memcpy(&word, place, sizeof word);
    return word;
}

static void store_word(unsigned char *place, uint32_t word)
{
    memcpy(place, &word, sizeof word);
}

void record_write(const job *j, const view *from, uint32_t first, uint32_t end, unsigned char *out)
{
    const format *f = &j->format;
    unsigned char *ends[MOST_ORDER] = {NULL}; /* where each open node says which nonzero ends it */
    for (uint32_t n = first; n < end; n++) {
        for (uint32_t tier = f->tier_of[n > first ? from->depths[n] : 0]; tier < f->tiers; tier++) {
            for (uint32_t level = f->first_level[tier]; level < f->first_level[tier + 1]; level++) {
                store_word(out, indices_of(&from->list, n)[from->modes[level]]);
                out += sizeof(uint32_t);
            }
            ends[tier] = out;
            out += tier + 1 < f->tiers ? sizeof(uint32_t) : sw_element_bytes(j->precision);
        }
        for (uint32_t tier = 0; tier + 1 < f->tiers && ends[tier]; tier++)
            store_word(ends[tier], n + 1 - first);
        double aligned = 0;
        sw_store_elements(j->precision, &aligned, &from->list.values[n], 1);
        memcpy(out - sw_element_bytes(j->precision), &aligned, sw_element_bytes(j->precision));
    }
}

void record_read(const job *j, const unsigned char *in, uint32_t bytes, view *to)
{
    const format *f = &j->format;
    uint32_t ends[MOST_ORDER] = {0};
    uint32_t indices[MOST_ORDER] = {0};
    uint32_t n = 0;
    for (const unsigned char *end = in + bytes; in < end; n++) {
        uint32_t tier = 0;
        while (tier + 1 < f->tiers && n < ends[tier])
            tier++;
        to->depths[n] = (uint8_t)f->first_level[tier];
        for (; tier < f->tiers; tier++) {
            for (uint32_t level = f->first_level[tier]; level < f->first_level[tier + 1]; level++) {
                indices[to->modes[level]] = load_word(in);
                in += sizeof(uint32_t);
            }
            ends[tier] = load_word(in);
            in += tier + 1 < f->tiers ? sizeof(uint32_t) : 0;
        }
        double aligned = 0;
        memcpy(&aligned, in, sw_element_bytes(j->precision));
        in += sw_element_bytes(j->precision);
        sw_load_elements(j->precision, &aligned, &to->list.values[n], 1);
        memcpy(to->list.indices + (size_t)n * to->list.order, indices,
               to->list.order * sizeof *indices);
    }
    to->list.count = n;
}
