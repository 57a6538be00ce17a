/* The host's program: passes over its share, alternating between two arrays. */
#include "arithmetic.h"

static pass numbered(const pass *first, uint64_t number)
{
    pass p = *first;
    if (number % 2 == 1) {
        p.source = first->target;
        p.target = first->source;
    }
    return p;
}

static void run_pass(sw_core *host, uint64_t number, const void *argument)
{
    pass p = numbered(argument, number);
    exchange_halos(host, &p);
    sw_spawn(host, p.stencil->blocking.stream ? update_columns : update_tiles, &p);
    sw_join(host);
}

void run_stencil(sw_core *host, const void *state)
{
    const stencil *s = state;
    pass p = {.stencil = s, .share = share_of(s, sw_group_index(host)), .steps = s->blocking.steps};
    p.layout = layout_of_share(s, &p.share, p.steps);
    p.source = sw_array_alloc(host, "grid", p.layout.bytes);
    p.target = sw_array_alloc(host, "next grid", p.layout.bytes);
    p.messages = sw_array_alloc(host, "messages", message_bytes(s, &p.layout));
    if (sw_verifying(host)) {
        fill_array(s, &p.layout, &p.share, &p.source);
        fill_array(s, &p.layout, &(sw_box){.low = {0}}, &p.target);
    }
    uint64_t passes = s->steps / s->time_tile;
    sw_repeat_alike(host, passes, run_pass, &p);
    p.steps = (int64_t)(s->steps % s->time_tile);
    if (p.steps > 0)
        run_pass(host, passes++, &p);
    if (sw_verifying(host))
        check_result(host, &p, passes % 2 ? &p.target : &p.source);
}
