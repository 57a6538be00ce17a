/* Latency and bandwidth between workers, by RMA or by register communication. */
#include "swsim/swsim.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FLOWS = 4096,
    MOST_WINDOW = 64
};

typedef enum pattern {
    STREAM,
    PINGPONG
} pattern;

typedef struct flow {
    uint32_t from, to;
} flow;

typedef struct traffic {
    const char *flows;
    pattern op;
    uint64_t bytes, window, rounds;

    flow *list;
    uint32_t count;
    sw_loop scan;
} traffic;

#define KEY(field, type) #field, SW_PARAM_##type, offsetof(traffic, field)

static const sw_param params[] = {
    {KEY(flows, TEXT), "0>1", .help = "pairs of cores, like 0>1 8>9"},
    {KEY(op, CHOICE), "stream",
     .help = "stream sends without a pause; pingpong waits for each message to come back",
     .choices = "stream|pingpong"},
    {KEY(bytes, BYTES), "1 KiB", .help = "size of a message", .min = 1, .max = 0x1p24},
    {KEY(window, COUNT), "1",
     .help = "rounds that a stream sends before it waits for their replies", .min = 1,
     .max = MOST_WINDOW, .tune = "1..64*2"},
    {KEY(rounds, COUNT), "256", .help = "messages, or round trips, of each flow", .min = 1,
     .max = 1e7},
    {0},
};

static int mark_of(uint32_t from, uint64_t round)
{
    return (int)((from + 7 * round) % 251);
}

static sw_token send_marked(sw_core *core, const traffic *t, uint32_t to, sw_buffer buffer,
                            uint64_t round)
{
    if (buffer.data)
        memset(buffer.data, mark_of(sw_core_index(core), round), t->bytes);
    return sw_mesh_send(core, to, buffer, t->bytes);
}

static void check_mark(sw_core *core, const traffic *t, sw_buffer buffer, uint32_t from,
                       uint64_t round)
{
    for (uint64_t i = 0; buffer.data && i < t->bytes; i++)
        sw_check(core, buffer.data[i] == mark_of(from, round), "core %u sent something else", from);
}

static void ping_pong(sw_core *core, const void *argument)
{
    const traffic *t = argument;
    uint32_t self = sw_core_index(core);
    sw_buffer out = sw_ldm_alloc(core, "out", t->bytes);
    sw_buffer in = sw_ldm_alloc(core, "in", t->bytes);
    for (uint64_t round = 0; round < t->rounds; round++) {
        for (const flow *f = t->list; f < t->list + t->count; f++) {
            if (self != f->from && self != f->to)
                continue;
            uint32_t peer = self == f->from ? f->to : f->from;
            if (self == f->from)
                sw_wait(core, send_marked(core, t, peer, out, round));
            sw_wait(core, sw_mesh_receive(core, peer, in, t->bytes));
            check_mark(core, t, in, peer, round);
            if (self == f->to)
                sw_wait(core, send_marked(core, t, peer, out, round));
        }
    }
}

/* The receives of one window, each into a place of its own. */
typedef struct arrivals {
    sw_token tokens[SW_MAX_TOKENS];
    sw_buffer places;
} arrivals;

typedef enum arrival_step {
    POST,
    AWAIT
} arrival_step;

static void handle_arrivals(sw_core *core, const traffic *t, arrivals *a, uint64_t first,
                            arrival_step step)
{
    uint64_t place = 0;
    for (uint64_t round = first; round < first + t->window && round < t->rounds; round++) {
        for (const flow *f = t->list; f < t->list + t->count; f++) {
            if (f->to != sw_core_index(core))
                continue;
            sw_buffer into = sw_buffer_from(a->places, place * t->bytes);
            if (step == POST) {
                a->tokens[place++] = sw_mesh_receive(core, f->from, into, t->bytes);
            } else {
                sw_wait(core, a->tokens[place++]);
                check_mark(core, t, into, f->from, round);
            }
        }
    }
}

static void send_window(sw_core *core, const traffic *t, sw_buffer out, uint64_t first)
{
    sw_token sent = {0};
    for (uint64_t round = first; round < first + t->window && round < t->rounds; round++) {
        for (const flow *f = t->list; f < t->list + t->count; f++) {
            sw_compute_cycles(core, t->scan.iteration_cycles);
            if (f->from == sw_core_index(core))
                sent = sw_both(core, sent,
                               send_marked(core, t, f->to,
                                           sw_buffer_from(out, (round - first) * t->bytes), round));
        }
    }
    sw_wait(core, sent);
}

typedef struct degree {
    uint64_t in, out;
} degree;

static degree degree_of(const traffic *t, uint32_t core)
{
    degree d = {0};
    for (const flow *f = t->list; f < t->list + t->count; f++) {
        d.in += f->to == core;
        d.out += f->from == core;
    }
    return d;
}

static void stream_flows(sw_core *core, const void *argument)
{
    const traffic *t = argument;
    degree d = degree_of(t, sw_core_index(core));
    sw_buffer out = sw_ldm_alloc(core, "out", d.out > 0 ? t->window * t->bytes : 0);
    arrivals windows[2] = {0};
    for (int i = 0; i < 2; i++)
        windows[i].places = sw_ldm_alloc(core, "in", d.in * t->window * t->bytes);
    /* RMA needs no receiver, so receives are posted a window early. Those of registers block. */
    bool posts_early = !sw_core_machine(core)->register_mesh;
    if (posts_early)
        handle_arrivals(core, t, &windows[0], 0, POST);
    for (uint64_t first = 0, i = 0; first < t->rounds; first += t->window, i ^= 1) {
        if (posts_early)
            handle_arrivals(core, t, &windows[i ^ 1], first + t->window, POST);
        if (d.out > 0)
            send_window(core, t, out, first);
        if (!posts_early)
            handle_arrivals(core, t, &windows[i], first, POST);
        handle_arrivals(core, t, &windows[i], first, AWAIT);
    }
}

static void run_traffic(sw_core *host, const void *state)
{
    sw_spawn(host, ((const traffic *)state)->op == STREAM ? stream_flows : ping_pong, state);
    sw_join(host);
}

static bool add_flow(sw_plan *plan, traffic *t, unsigned long from, unsigned long to)
{
    const sw_machine *m = sw_plan_machine(plan);
    if (from >= m->cores || to >= m->cores || from == to || t->count == MOST_FLOWS)
        return sw_refuse(plan, "flows",
                         "the flow %lu>%lu is not possible\n"
                         "name at most %d pairs of different cores from 0 to %u",
                         from, to, MOST_FLOWS, m->cores - 1);
    if (m->register_mesh && from / m->columns != to / m->columns &&
        from % m->columns != to % m->columns)
        return sw_refuse(plan, "flows",
                         "on %s, core %lu cannot reach core %lu\nkeep a flow in a row or a column",
                         m->name, from, to);
    t->list[t->count++] = (flow){(uint32_t)from, (uint32_t)to};
    return true;
}

static bool read_flows(sw_plan *plan, traffic *t)
{
    t->list = sw_plan_alloc(plan, MOST_FLOWS * sizeof *t->list);
    for (const char *c = t->flows; *c; c += strspn(c, " \t,")) {
        char *end = NULL;
        unsigned long from = strtoul(c, &end, 10);
        const char *to = end + strspn(end, " -");
        to += *to == '>' ? 1 + strspn(to + 1, " ") : strlen(to);
        if (!isdigit((unsigned char)*c) || !isdigit((unsigned char)*to))
            return sw_refuse(plan, "flows", "cannot read the flow at `%.20s`\nwrite it like 0>1",
                             c);
        if (!add_flow(plan, t, from, strtoul(to, &end, 10)))
            return false;
        c = end;
    }
    return true;
}

/* In each round a sender goes through the whole list for its own flows, as the program behind the
 * published figures does: index the entry, load its source, compare. */
static sw_loop scan_loop(sw_plan *plan)
{
    sw_body *body = sw_body_new(plan);
    sw_value scaled = sw_emit(body, SW_INTEGER, SW_NONE, SW_NONE, SW_NONE);
    sw_value entry = sw_emit(body, SW_INTEGER, scaled, SW_NONE, SW_NONE);
    sw_emit(body, SW_INTEGER, sw_emit(body, SW_LOAD, entry, SW_NONE, SW_NONE), SW_NONE, SW_NONE);
    sw_loop loop = sw_compile(body, SW_WORKER);
    /* The comparison has a branch of its own. */
    loop.iteration_cycles += loop.entry_cycles;
    return loop;
}

static bool plan_traffic(sw_plan *plan, void *state)
{
    traffic *t = state;
    if (!read_flows(plan, t))
        return false;
    for (uint32_t core = 0; core < sw_plan_machine(plan)->cores && t->op == STREAM; core++) {
        degree d = degree_of(t, core);
        if ((2 * d.in + d.out) * t->window > SW_MAX_TOKENS)
            return sw_refuse(plan, "window",
                             "core %u would have more than %d transfers under way\n"
                             "use a smaller window or fewer flows",
                             core, SW_MAX_TOKENS);
    }
    t->scan = scan_loop(plan);
    sw_describe(plan, "%s of %s between cores, %u flow%s", t->op == STREAM ? "stream" : "ping-pong",
                sw_format_bytes(t->bytes).text, t->count, t->count == 1 ? "" : "s");
    sw_fact(plan, "mesh_bytes",
            (double)(t->bytes * t->rounds) * t->count * (t->op == STREAM ? 1 : 2) *
                sw_plan_machine(plan)->groups);
    return true;
}

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "mesh",
    .summary = "messages between cores, by RMA or register communication",
    .params = params,
    .state_bytes = sizeof(traffic),
    .plan = plan_traffic,
    .run = run_traffic,
};
