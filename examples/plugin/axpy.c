/* A template plugin: y = a x + y. docs/plugins.md walks through it. */
#include <swsim/swsim.h>

typedef struct axpy {
    uint64_t length, tile;
    sw_loop loop;
    sw_array x, y;
} axpy;

static const sw_param params[] = {
    {"length", SW_PARAM_COUNT, offsetof(axpy, length), NULL, .help = "for each group", .min = 1},
    {"tile", SW_PARAM_COUNT, offsetof(axpy, tile), "512", .help = "elements at a time", .min = 1,
     .tune = "64..4096*2"},
    {0},
};

static bool plan(sw_plan *plan, void *state)
{
    axpy *a = state;
    sw_body *body = sw_body_new(plan);
    sw_value x = sw_emit(body, SW_LOAD, SW_NONE, SW_NONE, SW_NONE);
    sw_value y = sw_emit(body, SW_LOAD, SW_NONE, SW_NONE, SW_NONE);
    sw_emit(body, SW_STORE, sw_emit(body, SW_FMA, sw_constant(body), x, y), SW_NONE, SW_NONE);
    a->loop = sw_compile(body, SW_WORKER);
    sw_useful_flops(plan, 2.0 * (double)a->length * sw_plan_machine(plan)->groups, SW_F64);
    return true;
}

/* Runs on every worker. */
static void kernel(sw_core *core, const void *argument)
{
    const axpy *a = argument;
    const sw_machine *machine = sw_core_machine(core);
    sw_buffer x = sw_ldm_alloc(core, "x", a->tile * sizeof(double));
    sw_buffer y = sw_ldm_alloc(core, "y", a->tile * sizeof(double));
    uint64_t step = machine->cores * a->tile;
    for (uint64_t i = sw_core_index(core) * a->tile; i < a->length; i += step) {
        uint64_t n = a->length - i < a->tile ? a->length - i : a->tile;
        sw_region part = sw_span(&a->y, i * sizeof(double), n * sizeof(double));
        sw_token got_x = sw_get(core, x, sw_span(&a->x, part.offset, part.block));
        sw_wait(core, sw_both(core, got_x, sw_get(core, y, part)));
        sw_compute(core, a->loop, sw_divide_up(n, machine->lanes[SW_F64]));
        for (uint64_t k = 0; sw_verifying(core) && k < n; k++)
            ((double *)y.data)[k] += 3 * ((double *)x.data)[k];
        sw_wait(core, sw_put(core, y, part));
    }
}

/* Runs on each group's host. Real data exists only under --verify. */
static void run(sw_core *host, const void *state)
{
    axpy a = *(const axpy *)state;
    a.x = sw_array_alloc(host, "x", a.length * sizeof(double));
    a.y = sw_array_alloc(host, "y", a.length * sizeof(double));
    for (uint64_t i = 0; sw_verifying(host) && i < a.length; i++)
        ((double *)a.x.data)[i] = ((double *)a.y.data)[i] = sw_test_value(i);
    sw_spawn(host, kernel, &a);
    sw_join(host);
    for (uint64_t i = 0; sw_verifying(host) && i < a.length; i++)
        sw_check(host, ((double *)a.y.data)[i] == 4 * sw_test_value(i), "y[%zu]", (size_t)i);
}

const sw_workload swsim_workload = {
    .interface_version = SW_INTERFACE_VERSION,
    .name = "axpy",
    .summary = "y = a x + y",
    .params = params,
    .state_bytes = sizeof(axpy),
    .plan = plan,
    .run = run,
};
