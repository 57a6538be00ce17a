/* Makes the calls of a recorded stream again, on a machine that may differ. */
#include "replay.h"

#include <inttypes.h>
#include <string.h>

typedef struct cursor {
    const chunk *chunk;
    size_t offset;
    sw_piece *pieces; /* of the gather being read */
    size_t piece_count;
} cursor;

/* Changes as a group runs, and is set up again for each run. */
typedef struct progress {
    cursor *cursors; /* by core, then the host */
    sw_array *arrays;
    uint64_t array_count;
} progress;

typedef struct replay {
    const char *file;
    const recorded *stream;
    progress *groups;
} replay;

static const sw_param params[] = {
    {"file", SW_PARAM_PATH, offsetof(replay, file), NULL,
     .help = "a stream from `swsim run --record`"},
    {0},
};

static bool unpack(cursor *at, call *c)
{
    if (at->chunk && at->offset == at->chunk->used)
        *at = (cursor){at->chunk->next, 0, at->pieces, at->piece_count};
    if (!at->chunk)
        return false;
    const unsigned char *in = at->chunk->bytes + at->offset;
    c->verb = *in++;
    for (size_t i = 0; sw_verb_form_of(c->verb).numbers[i]; i++) {
        c->numbers[i] = 0;
        for (int shift = 0; shift == 0 || in[-1] & 0x80; shift += 7)
            c->numbers[i] |= (uint64_t)(*in++ & 0x7F) << shift;
    }
    at->offset = (size_t)(in - at->chunk->bytes);
    return true;
}

static sw_region region_of(const progress *group, const uint64_t *n)
{
    return (sw_region){&group->arrays[n[0]], n[1], n[2], n[3], n[4], n[5], n[6]};
}

static uint32_t narrow(uint64_t number)
{
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static void play_kernel(sw_core *core, const void *argument);

static double real_of(uint64_t bits)
{
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static void play_call(sw_core *core, progress *group, cursor *at, sw_token *tokens, const call *c)
{
    /* Which buffer a transfer used does not affect the time. */
    sw_buffer buffer = {.bytes = sw_core_machine(core)->ldm_bytes};
    const uint64_t *n = c->numbers;
    switch (c->verb) {
    case SW_VERB_WAIT:
        sw_wait(core, tokens[n[0]]);
        break;
    case SW_VERB_COMPUTE:
        sw_compute_cycles(core, real_of(n[0]));
        break;
    case SW_VERB_GATHER:
        at->pieces[at->piece_count++] = (sw_piece){n[1], narrow(n[2]), narrow(n[3])};
        if (n[4] != 0)
            tokens[n[4]] =
                sw_gather(core, buffer, &group->arrays[n[0]], at->pieces, at->piece_count);
        break;
    case SW_VERB_SIGNAL:
        sw_signal(core, real_of(n[0]));
        break;
    case SW_VERB_AWAIT:
        sw_await(core, narrow(n[0]), n[1], real_of(n[2]));
        break;
    case SW_VERB_GET:
        tokens[n[7]] = sw_get(core, buffer, region_of(group, n));
        break;
    case SW_VERB_PUT:
        tokens[n[7]] = sw_put(core, buffer, region_of(group, n));
        break;
    case SW_VERB_BARRIER:
        sw_barrier(core, (sw_scope)n[0]);
        break;
    case SW_VERB_STREAM:
        sw_mesh_stream(core, (sw_scope)n[0], false, buffer);
        break;
    case SW_VERB_MESH_SEND:
        tokens[n[2]] = sw_mesh_send(core, narrow(n[0]), buffer, n[1]);
        break;
    case SW_VERB_MESH_RECEIVE:
        tokens[n[2]] = sw_mesh_receive(core, narrow(n[0]), buffer, n[1]);
        break;
    case SW_VERB_SHARED:
        sw_shared_transfer(core, (sw_scope)n[5], (sw_sharing)n[6], (sw_direction)n[7], buffer,
                           sw_rows(&group->arrays[n[0]], n[1], n[2], n[3], n[4]));
        break;
    case SW_VERB_ACCESS:
        sw_access(core, (sw_direction)n[7], region_of(group, n), n[8], n[9]);
        break;
    case SW_VERB_LDM:
        sw_ldm_alloc(core, "recorded buffer", n[0]);
        break;
    case SW_VERB_ARRAY:
        group->arrays[group->array_count] = sw_array_alloc(core, "recorded array", n[0]);
        group->array_count++;
        break;
    case SW_VERB_SPAWN:
    case SW_VERB_WAKE:
        (c->verb == SW_VERB_SPAWN ? sw_spawn : sw_wake)(core, play_kernel, group);
        break;
    case SW_VERB_JOIN:
        sw_join(core);
        break;
    case SW_VERB_SEND:
    case SW_VERB_RECEIVE:
        tokens[n[5]] = (c->verb == SW_VERB_SEND ? sw_send : sw_receive)(
            core, narrow(n[3]), narrow(n[4]), sw_span(&group->arrays[n[0]], n[1], n[2]));
        break;
    default:
        break;
    }
    if (c->verb != SW_VERB_GATHER || n[4] != 0)
        at->piece_count = 0;
}

static void play(sw_core *core, progress *group, cursor *at)
{
    sw_token tokens[SW_MAX_TOKENS + 1] = {{0}};
    for (call c = {.verb = SW_VERB_END}; unpack(at, &c) && c.verb != SW_VERB_RETURN;)
        play_call(core, group, at, tokens, &c);
}

static void play_kernel(sw_core *core, const void *argument)
{
    progress *group = (progress *)argument;
    play(core, group, &group->cursors[sw_core_index(core)]);
}

static void play_host(sw_core *host, const void *state)
{
    const replay *r = state;
    progress *group = &r->groups[sw_group_index(host)];
    group->array_count = 0;
    for (uint64_t core = 0; core <= r->stream->cores; core++)
        group->cursors[core] = (cursor){script_of(r->stream, sw_group_index(host), core)->first,
                                        .pieces = group->cursors[core].pieces};
    play(host, group, &group->cursors[r->stream->cores]);
}

static const void *prepare(sw_plan *plan, const void *state)
{
    return read_stream(plan, ((const replay *)state)->file);
}

static bool plan_replay(sw_plan *plan, void *state)
{
    replay *r = state;
    const sw_machine *m = sw_plan_machine(plan);
    const recorded *stream = r->stream = sw_prepared(plan);
    if (stream->groups != m->groups || stream->cores != m->cores)
        return sw_refuse(plan, stream->groups != m->groups ? "machine.groups" : "machine.cores",
                         "the stream's work is dealt out for another number of cores\n"
                         "set `groups = %" PRIu64 "` and `cores = %" PRIu64 "` in [machine]",
                         stream->groups, stream->cores);
    if (sw_plan_verifying(plan))
        return sw_refuse(plan, "kind",
                         "a recorded stream holds no data to verify\nleave out --verify");
    r->groups = sw_plan_alloc(plan, m->groups * sizeof *r->groups);
    for (uint32_t g = 0; g < m->groups; g++) {
        uint64_t arrays = script_of(stream, g, m->cores)->arrays;
        r->groups[g] = (progress){sw_plan_alloc(plan, (m->cores + 1) * sizeof(cursor)),
                                  sw_plan_alloc(plan, arrays * sizeof(sw_array)), 0};
        for (uint32_t core = 0; core <= m->cores; core++)
            r->groups[g].cursors[core].pieces =
                sw_plan_alloc(plan, script_of(stream, g, core)->longest_gather * sizeof(sw_piece));
        for (uint64_t i = 0; i < arrays; i++)
            r->groups[g].arrays[i].name = "an array that is not yet there";
    }
    if (stream->flops >= 0)
        sw_useful_flops(plan, stream->flops, stream->precision);
    sw_describe(plan, "replay of %s", strrchr(r->file, '/') + 1);
    sw_fact(plan, "calls", (double)stream->calls);
    return true;
}

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "replay",
    .summary = "a recorded stream of operations, on a machine that may differ",
    .params = params,
    .state_bytes = sizeof(replay),
    .prepare = prepare,
    .plan = plan_replay,
    .run = play_host,
};
