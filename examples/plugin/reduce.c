/* A sum as a binary tree of codelets: a template for your own task graph. */
#include <swsim/swsim.h>

typedef struct reduction {
    uint64_t leaves, leaf_elements;
    sw_schedule schedule;
    sw_loop sum;
    sw_graph *graph;
} reduction;

typedef struct tree_run {
    const reduction *reduction;
    sw_array elements, sums; /* codelet c leaves its sum in sums[c] */
} tree_run;

static const sw_param params[] = {
    {"leaves", SW_PARAM_COUNT, offsetof(reduction, leaves), "1000", .help = "of the tree", .min = 1,
     .max = 1e6},
    {"elements", SW_PARAM_COUNT, offsetof(reduction, leaf_elements), "1024", .help = "in a leaf",
     .min = 2, .max = 1e6},
    {"policy", SW_PARAM_CHOICE, offsetof(reduction, schedule.policy), "critical",
     .help = "which codelet goes where", .choices = SW_POLICY_CHOICES},
    {0},
};

/* The leaves come first. Then codelet leaves + i adds the sums 2i and 2i + 1. */
static bool plan(sw_plan *plan, void *state)
{
    reduction *r = state;
    sw_body *body = sw_body_new(plan);
    sw_value total = sw_carried(body);
    sw_value element = sw_emit(body, SW_LOAD, SW_NONE, SW_NONE, SW_NONE);
    sw_carry(body, total, sw_emit(body, SW_ADD, total, element, SW_NONE));
    r->sum = sw_compile(body, SW_WORKER);
    r->schedule.prefire = true;
    r->graph = sw_graph_new(plan, 0, 0);
    for (uint64_t i = 0; i < r->leaves; i++)
        sw_create(r->graph, (double)r->leaf_elements);
    for (sw_codelet i = 0; i + 1 < r->leaves; i++) {
        sw_codelet parent = sw_create(r->graph, 2);
        sw_depend(r->graph, 2 * i, parent);
        sw_depend(r->graph, 2 * i + 1, parent);
    }
    return sw_graph_seal(r->graph, "leaves");
}

static sw_region inputs_of(const tree_run *run, sw_codelet c)
{
    const reduction *r = run->reduction;
    uint64_t bytes = (c < r->leaves ? r->leaf_elements : 2) * sizeof(double);
    return c < r->leaves ? sw_span(&run->elements, c * bytes, bytes)
                         : sw_span(&run->sums, (c - r->leaves) * bytes, bytes);
}

static sw_token fetch(sw_core *core, const sw_firing *firing, const void *run)
{
    return sw_get(core, firing->buffer, inputs_of(run, firing->codelet));
}

static void fire(sw_core *core, const sw_firing *firing, const void *context)
{
    const tree_run *run = context;
    uint64_t count = inputs_of(run, firing->codelet).block / sizeof(double);
    sw_compute(core, run->reduction->sum, count);
    double *values = (double *)firing->buffer.data;
    for (uint64_t i = 1; sw_verifying(core) && i < count; i++)
        values[0] += values[i];
    sw_region sum = sw_span(&run->sums, firing->codelet * sizeof(double), sizeof(double));
    sw_wait(core, sw_put(core, firing->buffer, sum));
}

static void run(sw_core *host, const void *state)
{
    const reduction *r = state;
    uint64_t count = r->leaves * r->leaf_elements;
    tree_run tree = {r, .elements = sw_array_alloc(host, "elements", count * sizeof(double))};
    tree.sums = sw_array_alloc(host, "sums", (2 * r->leaves - 1) * sizeof(double));
    for (uint64_t i = 0; sw_verifying(host) && i < count; i++)
        ((double *)tree.elements.data)[i] = 1;
    sw_graph_run(
        host, r->graph, r->schedule,
        (sw_codelet_code){fetch, fire, &tree, .buffer_bytes = r->leaf_elements * sizeof(double)});
    if (sw_verifying(host))
        sw_check(host, ((double *)tree.sums.data)[2 * r->leaves - 2] == (double)count,
                 "the sum is wrong");
}

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "reduce",
    .summary = "a sum as a binary tree of codelets",
    .params = params,
    .state_bytes = sizeof(reduction),
    .plan = plan,
    .run = run,
};
