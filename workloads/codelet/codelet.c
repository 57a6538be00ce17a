/* The codelet workload's keys, its plan and its report. */
#include "codelet/kernel.h"

#include <inttypes.h>
#include <math.h>

#define KEY(name, field, type) name, SW_PARAM_##type, offsetof(codelet_state, field)
#define MOST_BUFFER_LOADS 0x1p29

/* Prefiring ties a task to a core early, which costs more than it hides once tasks are this many
 * times as long as their fetch. */
#define LONG_TASK 10

typedef struct codelet_state {
    const char *file;
    generator_keys generator;
    bool overheads;
    double scale, flops_per_cycle;
    task_job job;
} codelet_state;

static const sw_param params[] = {
    {KEY("file", file, PATH), "", .help = "a task graph in DOT or STG, plain or gzip"},
    {KEY("graph", generator.kind, CHOICE), "file", .help = "where the graph comes from",
     .choices = "file|wavefront|forkjoin|cholesky"},
    {KEY("shape", generator.shape, EXTENTS), "auto",
     .help = "a wavefront's grid, a fork-join's stages by items, or Cholesky's order"},
    {KEY("tile", generator.tile, COUNT), "auto", .help = "points along each side of a task",
     .min = 1, .max = 0x1p24, .tune = ""},
    {KEY("flops", generator.flops, NUMBER), "auto",
     .help = "of a point of a wavefront or a fork-join; 1000 if not given", .min = 1e-3,
     .max = 1e15},
    {KEY("bytes", generator.bytes, BYTES), "auto",
     .help = "that such a point passes to the next task; none if not given", .max = 0x1p30},
    {KEY("scale", scale, NUMBER), "1", .help = "flops in a unit of weight", .min = 1e-9,
     .max = 1e15},
    {KEY("flops_per_cycle", flops_per_cycle, NUMBER), "auto", .help = "of a task on its core",
     .min = 1e-3, .max = 1e4},
    {KEY("policy", job.schedule.policy, CHOICE), "critical", .help = "which task goes where",
     .choices = SW_POLICY_CHOICES, .tune = "fifo, critical, locality, static"},
    {KEY("prefire", job.schedule.prefire, FLAG), "auto",
     .help = "a core takes its next task, and fetches for it, while one runs", .tune = "no, yes"},
    {KEY("overheads", overheads, FLAG), "yes",
     .help = "with `no`, scheduling and transfers are free, and a weight is a cycle"},
    {KEY("dispatch", job.schedule.dispatch_cycles, CYCLES), "auto",
     .help = "the MPE's time to hand out a task", .min = 1, .max = 1e9},
    {KEY("completion", job.schedule.completion_cycles, CYCLES), "auto",
     .help = "the MPE's time to retire one", .min = 1, .max = 1e9},
    {0},
};

static const sw_rung ladder[] = {
    {"first come, first served", "policy=fifo; prefire=no"},
    {"+ critical path first", "policy=critical"},
    {"+ prefiring", "prefire=yes"},
    {"+ static assignment", "policy=static"},
    {0},
};

static const void *read_file(sw_plan *plan, const void *state)
{
    const char *path = ((const codelet_state *)state)->file;
    return *path ? task_file_read(plan, path) : NULL;
}

static bool check_source(sw_plan *plan, const codelet_state *s)
{
    static const char *const of_generators[] = {"shape", "tile", "flops", "bytes"};
    graph_kind kind = s->generator.kind;
    if (*s->file && kind != GRAPH_FILE)
        return sw_refuse(plan, "graph", "both `file` and `graph` give a task graph\nremove one");
    if (!*s->file && kind == GRAPH_FILE)
        return sw_refuse(plan, "kind",
                         "a task graph needs either `file` or `graph`\n"
                         "write one, like `file = tasks.dot` or `graph = wavefront`");
    if (sw_plan_machine(plan)->groups > 1)
        return sw_refuse(plan, "machine.groups",
                         "a task graph runs on one core group\nset `groups = 1`");
    size_t applicable = kind == GRAPH_FILE       ? 0
                        : kind == GRAPH_CHOLESKY ? 2
                                                 : G_N_ELEMENTS(of_generators);
    for (size_t i = applicable; i < G_N_ELEMENTS(of_generators); i++)
        if (sw_is_set(plan, of_generators[i]))
            return sw_refuse(plan, of_generators[i],
                             "`%s` does not apply to this graph\n"
                             "remove it; `scale` makes every task longer or shorter",
                             of_generators[i]);
    return true;
}

/* A task's flops run like y += a x on four vectors at a time, or like a register-blocked matrix
 * product. */
static double flop_rate(sw_plan *plan, sw_core_kind core, bool is_product)
{
    enum {
        BLOCK = 4
    };
    sw_body *body = sw_body_new(plan);
    sw_value x[BLOCK];
    sw_value y[BLOCK];
    for (int i = 0; i < 2 * BLOCK; i++)
        (i % 2 ? x : y)[i / 2] = sw_emit(body, SW_LOAD, SW_NONE, SW_NONE, SW_NONE);
    int products = is_product ? BLOCK * BLOCK : BLOCK;
    for (int i = 0; i < products; i++) {
        sw_value other = is_product ? sw_carried(body) : sw_constant(body);
        sw_value sum = sw_emit(body, SW_FMA, x[i % BLOCK], y[is_product ? i / BLOCK : i], other);
        if (is_product)
            sw_carry(body, other, sum);
        else
            y[i] = sum;
    }
    for (int i = 0; !is_product && i < BLOCK; i++)
        sw_emit(body, SW_STORE, y[i], SW_NONE, SW_NONE);
    uint32_t lanes = core == SW_HOST ? 1 : sw_plan_machine(plan)->lanes[SW_F64];
    return 2.0 * products * lanes / sw_compile(body, core).iteration_cycles;
}

static void plan_rates(sw_plan *plan, codelet_state *s)
{
    bool is_product = s->generator.kind == GRAPH_CHOLESKY;
    double rate = flop_rate(plan, SW_WORKER, is_product);
    double host_share = s->overheads ? flop_rate(plan, SW_HOST, is_product) / rate : 1;
    if (s->flops_per_cycle == 0)
        s->flops_per_cycle = s->overheads ? round(100 * rate) / 100 : 1;
    s->job.cycles_per_weight = s->scale / s->flops_per_cycle;
    s->job.host_cycles_per_weight = s->job.cycles_per_weight / host_share;
}

static bool prefiring_pays(sw_plan *plan, const task_job *job, uint64_t needed)
{
    sw_graph_facts facts = sw_graph_measure(job->tasks.graph);
    uint64_t bytes = (uint64_t)(job->tasks.input_bytes / (double)facts.codelets) + 1;
    sw_demand fetch = {.pieces = 1, .busiest = 1, .runs = 1, .buffers = 1};
    sw_row_cost cost = sw_estimate_rows(plan, SW_GET, 0, bytes, bytes);
    sw_add_requests(&fetch.traffic[SW_GET], &cost, 1, 1);
    return !job->schedule.is_free && 2 * needed <= sw_plan_machine(plan)->ldm_bytes &&
           facts.work / (double)facts.codelets * job->cycles_per_weight <
               LONG_TASK * sw_estimate_kernel(plan, &fetch);
}

static bool plan_buffers(sw_plan *plan, task_job *job)
{
    const sw_machine *m = sw_plan_machine(plan);
    const tasks *t = &job->tasks;
    uint64_t place = sw_ldm_footprint(m, t->largest_input);
    uint64_t needed = place + sw_ldm_footprint(m, t->largest_output);
    if (!sw_is_set(plan, "prefire"))
        job->schedule.prefire = prefiring_pays(plan, job, needed);
    uint64_t unit = MAX(m->line_bytes, sw_ldm_footprint(m, 1));
    uint64_t room = m->ldm_bytes / (1 + job->schedule.prefire) / unit * unit;
    job->buffer_bytes = MIN(needed, room);
    job->output_place = needed <= room ? place : 0;
    if (room == 0 && needed > 0)
        return sw_refuse(plan, "machine.ldm",
                         "the LDM cannot hold a line for each task\nenlarge it");
    return needed == 0 || t->input_bytes + t->output_bytes <= MOST_BUFFER_LOADS * (double)room ||
           sw_refuse(plan, "kind",
                     "the tasks move %.3g bytes, past the limit of 2^29 full buffers\n"
                     "shrink the graph, or set `overheads = no`",
                     t->input_bytes + t->output_bytes);
}

static void describe(sw_plan *plan, const codelet_state *s)
{
    static const char *const names[] = {"", "a wavefront", "a fork-join", "tiled Cholesky"};
    sw_graph_facts facts = sw_graph_measure(s->job.tasks.graph);
    const task_file *file = sw_prepared(plan);
    if (file)
        sw_describe(plan, "the task graph %s", strrchr(s->file, '/') + 1);
    else
        sw_describe(plan, "%s of %s", names[s->generator.kind],
                    sw_format_extents(&s->generator.shape).text);
    sw_useful_flops(plan, facts.work * s->scale, SW_F64);
    sw_fact(plan, "tasks", (double)facts.codelets);
    sw_fact(plan, "edges", (double)facts.dependences);
    sw_fact(plan, "levels", (double)facts.levels);
    sw_fact(plan, "total_work", facts.work);
    sw_fact(plan, "critical_path", facts.critical_path);
    double cycles = s->job.cycles_per_weight;
    sw_report_line(
        plan, "Graph", "%" PRIu64 " tasks of %s on average, with %" PRIu64 " dependences%s",
        facts.codelets, sw_format_cycles(plan, facts.work * cycles / (double)facts.codelets).text,
        facts.dependences,
        file && file->lacks_sizes ? "; no node has a size, so each weighs 1" : "");
    if (file && file->unsized > 0)
        sw_report_line(plan, "", "nodes without a size weigh 0: there are %u", file->unsized);
    sw_report_line(plan, "Work", "%s, with a critical path of %s through %" PRIu64 " levels",
                   sw_format_cycles(plan, facts.work * cycles).text,
                   sw_format_cycles(plan, facts.critical_path * cycles).text, facts.levels);
}

static bool plan_codelets(sw_plan *plan, void *state)
{
    codelet_state *s = state;
    tasks *t = &s->job.tasks;
    if (!check_source(plan, s))
        return false;

    plan_rates(plan, s);
    s->generator.cycles_per_flop = s->job.cycles_per_weight;
    s->generator.host_schedules = s->overheads && s->job.schedule.policy != SW_STATIC;
    if (!(*s->file ? tasks_from_file(plan, sw_prepared(plan), s->overheads, t)
                   : tasks_generate(plan, &s->generator, s->overheads, t)) ||
        !sw_graph_seal(t->graph, "file"))
        return false;

    tasks_measure(t);
    s->job.schedule.is_free = !s->overheads;
    describe(plan, s);
    return plan_buffers(plan, &s->job);
}

static void report_times(sw_plan *plan, const codelet_state *s, sw_graph_times times)
{
    sw_graph_facts facts = sw_graph_measure(s->job.tasks.graph);
    double cores = sw_plan_machine(plan)->cores;
    double bound = fmax(facts.work / cores, facts.critical_path);
    double makespan = times.makespan / s->job.cycles_per_weight;
    double load = fmin(times.scheduler / times.makespan, 1);
    sw_fact(plan, "bound", bound);
    sw_fact(plan, "makespan", makespan);
    sw_fact(plan, "scheduler_load", times.makespan > 0 ? load : NAN);
    sw_fact(plan, "idle_share", times.idle / times.makespan);
    if (bound > 0)
        sw_report_line(plan, "Makespan",
                       "%s, %.4g times the bound that the %s sets; cores are idle for %.0f%% of it",
                       sw_format_cycles(plan, times.makespan).text, makespan / bound,
                       bound > facts.critical_path ? "work" : "critical path",
                       100 * times.idle / times.makespan);
    double each = times.scheduler / (double)facts.codelets;
    if (each > 0)
        sw_report_line(plan, "Scheduler",
                       "the MPE is busy %.0f%% of the time, %s for each task; tasks under %s "
                       "saturate it",
                       100 * load, sw_format_cycles(plan, each).text,
                       sw_format_cycles(plan, each * cores).text);
}

static void run_codelets(sw_core *host, const void *state)
{
    const codelet_state *s = state;
    sw_graph_times times = run_tasks(host, &s->job);
    if (sw_reporting(host))
        report_times(sw_reporting(host), s, times);
}

static void run_serial(sw_core *host, const void *state)
{
    run_tasks_on_host(host, &((const codelet_state *)state)->job);
}

/* There is no model to rank tiles by, so those around the usual one are offered alike. Static
 * assignment likes smaller ones. */
static void propose_tiles(sw_plan *plan, const void *state)
{
    enum {
        TILES = 12
    };
    const codelet_state *s = state;
    uint64_t last = 0;
    for (int step = 0; !*s->file && !sw_is_set(plan, "tile") && step < TILES; step++) {
        uint64_t tile = (uint64_t)ceil((double)s->generator.tile / 2 * pow(2, step / 2.0));
        if (tile == last)
            continue;
        last = tile;
        sw_propose(plan, 1, "tile=%" PRIu64, tile);
        if (!sw_is_set(plan, "policy"))
            sw_propose(plan, 1, "tile=%" PRIu64 "; policy=static", tile);
    }
}

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "codelet",
    .summary = "a graph of tasks under a dataflow runtime, from a file or generated",
    .params = params,
    .state_bytes = sizeof(codelet_state),
    .prepare = read_file,
    .plan = plan_codelets,
    .run = run_codelets,
    .run_serial = run_serial,
    .propose = propose_tiles,
    .ladder = ladder,
};
