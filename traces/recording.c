#include "traces/recording.h"

#include <math.h>

/* Exact for a whole number of ticks, as 1024 divides 10^10. */
static void write_real(packed_file *file, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (value >= 0x1p50) {
        packed_text(file, g_ascii_dtostr(text, sizeof text, value));
        return;
    }
    packed_number(file, (uint64_t)value);
    size_t length = 0;
    text[length++] = '.';
    uint64_t ticks = (uint64_t)(fmod(value, 1) * TICKS_PER_CYCLE);
    for (; ticks > 0; ticks = ticks * 10 % TICKS_PER_CYCLE)
        text[length++] = (char)('0' + ticks * 10 / TICKS_PER_CYCLE);
    text[length > 1 ? length : 0] = '\0';
    packed_text(file, text);
}

static void write_line(packed_file *file, const observed_call *call)
{
    sw_verb_form form = sw_verb_form_of(call->verb);
    packed_text(file, form.name);
    for (size_t i = 0; form.numbers[i]; i++) {
        packed_text(file, " ");
        if (form.numbers[i] == 'r')
            write_real(file, call->real);
        else
            packed_number(file, call->numbers[i]);
    }
    packed_text(file, "\n");
}

recording recording_begin(packed_file *file, const sw_plan *plan)
{
    packed_text(file, SW_STREAM_MAGIC " ");
    packed_number(file, SW_STREAM_VERSION);
    packed_text(file, "\n");
    write_line(file, &(observed_call){.verb = SW_VERB_MACHINE,
                                      .numbers = {plan->traits.groups, plan->traits.cores}});
    if (plan->declared.flops >= 0)
        write_line(file, &(observed_call){.verb = SW_VERB_FLOPS,
                                          .real = plan->declared.flops,
                                          .numbers = {0, plan->declared.precision}});
    return (recording){file, {UINT32_MAX, OBSERVED_HOST}};
}

void recording_add(recording *r, const observed_call *call)
{
    observed_core core = call->core;
    if (core.group != r->current.group || core.index != r->current.index)
        write_line(r->file, &(observed_call){.verb = core.index == OBSERVED_HOST ? SW_VERB_HOST
                                                                                 : SW_VERB_CORE,
                                             .numbers = {core.group, (uint64_t)core.index}});
    r->current = core;
    write_line(r->file, call);
}

void recording_end(recording *r)
{
    write_line(r->file, &(observed_call){.verb = SW_VERB_END});
}
