/* A copy kernel with a choice of bugs. */
#include "swsim/swsim.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

typedef enum fault {
    NONE,
    NO_GET_WAIT,
    NO_PUT_WAIT,
    SKIPPED_BARRIER,
    BOTH_RECEIVE,
    CRASH,
    CHATTER
} fault;

typedef struct copy {
    fault fault;
    const char *label;
    sw_array from, to;
} copy;

static const sw_param params[] = {
    {"fault", SW_PARAM_CHOICE, offsetof(copy, fault), "none", .help = "the bug",
     .choices = "none|no_get_wait|no_put_wait|skipped_barrier|both_receive|crash|chatter"},
    {"label", SW_PARAM_TEXT, offsetof(copy, label), "copy", .help = "has no effect"},
    {0},
};

enum {
    PIECE = 64
};

static void copy_piece(sw_core *core, const void *argument)
{
    const copy *c = argument;
    uint64_t offset = (uint64_t)sw_core_index(core) * PIECE;
    sw_buffer in = sw_ldm_alloc(core, "in", PIECE);
    sw_buffer out = sw_ldm_alloc(core, "out", PIECE);
    sw_token got = sw_get(core, in, sw_span(&c->from, offset, PIECE));
    if (c->fault != NO_GET_WAIT)
        sw_wait(core, got);
    if (sw_verifying(core))
        memcpy(out.data, in.data, PIECE);
    sw_wait(core, got);
    if (c->fault != SKIPPED_BARRIER || sw_core_index(core) != 5)
        sw_barrier(core, SW_ALL);
    sw_token put = sw_put(core, out, sw_span(&c->to, offset, PIECE));
    if (c->fault != NO_PUT_WAIT)
        sw_wait(core, put);
}

static void run(sw_core *host, const void *state)
{
    copy c = *(const copy *)state;
    uint64_t bytes = (uint64_t)sw_core_machine(host)->cores * PIECE;
    c.from = sw_array_alloc(host, "from", bytes);
    c.to = sw_array_alloc(host, "to", bytes);
    if (c.fault == CRASH)
        raise(SIGSEGV);
    if (c.fault == CHATTER)
        puts("hello from the plugin");
    if (c.fault == BOTH_RECEIVE)
        sw_wait(host, sw_receive(host, 1 - sw_group_index(host), 7, sw_span(&c.to, 0, bytes)));
    double *from = (double *)c.from.data;
    const double *to = (const double *)c.to.data;
    for (uint64_t i = 0; sw_verifying(host) && i < bytes / sizeof *from; i++)
        from[i] = (double)i;
    sw_spawn(host, copy_piece, &c);
    sw_join(host);
    for (uint64_t i = 0; sw_verifying(host) && i < bytes / sizeof *from; i++)
        sw_check(host, to[i] == from[i], "element %d is not its original", (int)i);
}

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "faulty",
    .summary = "a copy with a choice of bugs",
    .params = params,
    .state_bytes = sizeof(copy),
    .run = run,
};
