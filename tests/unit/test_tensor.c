/* The tensor workload's times, and the directions in which its choices move them. */
#include "support.h"

#include "study/child.h"

#include <dlfcn.h>

#define PRO "machine.model=sw26010pro; workload.kind=tensor"

static double fact_of(const json_t *report, const char *name)
{
    return report_number(json_object_get(report, "workload"), name);
}

static double time_of(const char *text, const char *change)
{
    g_autoptr(settings) config = config_from(PRO "; %s; %s", text, change);
    g_autoptr(json_t) report = report_of(config, (run_options){0});
    return report_number(report, "time_s");
}

static double compute_of(const char *change)
{
    g_autoptr(settings) config = config_from(
        "%s;" PRO "; machine.cores=1; machine.branch_time=1 cycles;"
        "workload.range.x=1 2; workload.shape=800; workload.tile=800; workload.unroll=1; %s",
        round_machine, change);
    g_autoptr(json_t) report = report_of(config, (run_options){0});
    return report_number(json_object_get(report, "breakdown"), "compute") * 1e9;
}

/* A vector is loaded (4 cycles), goes through a chain of operations (7 each, or 34 for a division),
 * and is stored beside the branch (1). Entering the loop takes one more branch. */
START_TEST(compute_matches_a_hand_calculation)
{
    assert_near(compute_of("workload.expr=3 * x + 1"), 100 * (4 + 7 + 1) + 1, 1e-9);
    assert_near(compute_of("workload.expr=(3 * x + 1) * x"), 100 * (4 + 14 + 1) + 1, 1e-9);
    assert_near(compute_of("workload.expr=3 / x"), 100 * (4 + 34 + 1) + 1, 1e-9);
    assert_near(compute_of("workload.expr=x / 4"), 100 * (4 + 7 + 1) + 1, 1e-9);
    assert_near(compute_of("workload.expr=x / 4; workload.precision=f16"), 25 * (4 + 7 + 1) + 1,
                1e-9);
    assert_near(compute_of("workload.expr=x / 4; workload.simd=no"), 800 * (4 + 7 + 1) + 1, 1e-9);
}
END_TEST

/* A function's cost is its instructions': each multiply-add of the chain feels the latency. */
START_TEST(a_function_costs_its_instructions)
{
    const char *call = "workload.expr=exp(x); workload.table=none";
    g_autofree char *slower = g_strconcat(call, "; machine.float_latency=8 cycles", NULL);
    g_autofree char *looser = g_strconcat(call, "; workload.max_error=1e-6", NULL);
    ck_assert_double_ge(compute_of(slower) - compute_of(call), 100 * 11);
    ck_assert_double_lt(compute_of(looser), 0.7 * compute_of(call));
}
END_TEST

START_TEST(a_broadcast_tensor_is_fetched_once_for_each_buffer)
{
    g_autoptr(settings) config =
        config_from(PRO "; workload.expr=x + b * s; workload.range.x=0 1; workload.range.b=0 1; "
                        "workload.range.s=0 1;"
                        "workload.shape=1024x256; workload.shape.b=256; workload.shape.s=1; "
                        "workload.tile=512; workload.buffers=2");
    g_autoptr(json_t) report = report_of(config, (run_options){.verify = true});
    ck_assert_double_eq(report_number(report, "memory_bytes"), 8 * (2 * 1024 * 256 + 64 * 2 * 257));
    ck_assert_double_eq(report_number(report, "needed_bytes"), 8 * (2 * 1024 * 256 + 257));
    ck_assert_double_eq(report_number(report, "flops"), 1024 * 256 + 256);
}
END_TEST

/* Halves are narrower than the DMA's granule. */
START_TEST(odd_rows_of_halves_verify)
{
    static const char *const cases[] = {"workload.shape.y=7x1x1; workload.tile=3x2x3",
                                        "workload.shape.y=5x1; workload.tile=5",
                                        "workload.shape.y=9; machine.groups=4", "workload.tile=1"};
    g_autoptr(settings) config =
        config_from(PRO "; workload.expr=x - 2 * y; workload.range.x=0 1;"
                        "workload.range.y=0 1; workload.shape=7x5x9; workload.precision=f16; %s",
                    cases[_i]);
    g_autoptr(json_t) report = report_of(config, (run_options){.verify = true});
    ck_assert_double_lt(fact_of(report, "error_bound"), 0.002);
}
END_TEST

static const char *const calls[] = {"exp(x)",  "log(x)",  "sin(x)", "cos(x)", "tan(x / 4)",
                                    "atan(x)", "tanh(x)", "erf(x)", "x ^ 1.7"};

START_TEST(a_preloaded_table_beats_gld)
{
    g_autofree char *text =
        g_strdup_printf("workload.expr=%s; workload.range.x=0.1 5; workload.precision=f32;"
                        "workload.shape=200000; workload.table_size=16",
                        calls[_i]);
    double gain = time_of(text, "workload.table=gld") / time_of(text, "workload.table=ldm");
    ck_assert_double_gt(gain, 2);
    g_autoptr(settings) config = config_from(PRO "; %s; workload.table=ldm", text);
    g_autoptr(json_t) report = report_of(config, (run_options){.baselines = true});
    assert_near(fact_of(report, "ldm_speedup_vs_gld"), gain, 0.02);
}
END_TEST

START_TEST(a_larger_table_lowers_the_degree_and_leaves_less_ldm)
{
    double degrees[2];
    double tiles[2];
    for (int large = 0; large < 2; large++) {
        g_autoptr(settings) config =
            config_from("workload.kind=tensor; workload.expr=exp(x); workload.range.x=-9 9;"
                        "workload.buffers=1; workload.table_size=%d",
                        large ? 4096 : 4);
        g_autoptr(json_t) report = report_of(config, (run_options){0});
        const json_t *functions = json_object_get(json_object_get(report, "workload"), "functions");
        degrees[large] = report_number(json_object_get(functions, "exp_1"), "degree");
        tiles[large] = report_number(report, "ldm_peak_bytes") - fact_of(report, "table_bytes");
    }
    /* 2 (h/2)^(d+1) / (d+1)! falls below 2^-54 at these degrees, with h = log(2) / 2N. */
    ck_assert_double_eq(degrees[0], 8);
    ck_assert_double_eq(degrees[1], 3);
    ck_assert_double_lt(tiles[1], 0.6 * tiles[0]);
}
END_TEST

START_TEST(a_looser_target_is_never_slower)
{
    static const char *const cases[] = {
        "workload.expr=mish", "workload.expr=sigmoid; machine.cores=4",
        "workload.expr=sin(x) * exp(y) + log(y); workload.range.x=-4 4; workload.range.y=1 2; "
        "machine.cores=8",
        "workload.expr=x * y / (x + y); workload.range.x=1 4; workload.range.y=1 2; "
        "machine.model=sw26010",
        "workload.expr=softplus; workload.precision=f64; workload.table=ldm; machine.cores=2"};
    g_autofree char *text =
        g_strconcat("workload.precision=auto; workload.shape=300000;", cases[_i], NULL);
    double first = 0;
    double last = INFINITY;
    for (int step = 0; step < 14; step++) {
        g_autofree char *target = g_strdup_printf("workload.max_error=%g", 1e-13 * pow(9, step));
        double time = time_of(text, target);
        ck_assert_msg(time <= last, "%s is slower", target);
        first = step == 0 ? time : first;
        last = time;
    }
    /* Where tables are forced, their lookups take most of the time at any accuracy. */
    ck_assert_double_lt(last, (strstr(text, "table=ldm") ? 1 : 0.8) * first);
}
END_TEST

START_TEST(auto_is_no_slower_than_any_one_precision_that_meets_the_target)
{
    const char *text = "workload.expr=silu; workload.max_error=0.1; machine.cores=8";
    double mixed = time_of(text, "workload.precision=auto");
    ck_assert_double_le(mixed, time_of(text, "workload.precision=f32"));
    ck_assert_double_le(mixed, 1.02 * time_of(text, "workload.precision=f16"));
}
END_TEST

/* Only f64 can hold one polynomial for this tanh, and that beats f32 with a reduction. */
START_TEST(auto_finds_a_loose_form_in_a_high_precision)
{
    const char *text = "workload.expr=gelu_tanh; workload.shape=256x256; workload.max_error=1e-2;"
                       "machine.cores=1";
    ck_assert_double_le(time_of(text, "workload.precision=auto"),
                        time_of(text, "workload.precision=f64"));
}
END_TEST

static const char *const thin_ranges[] = {
    "workload.expr=elu; workload.range.x=0 10",
    "workload.expr=atan(x) + elu(x); workload.range.x=0 10; workload.precision=f32",
    "workload.expr=elu; workload.range.x=0 10; workload.precision=f16",
    "workload.expr=sin(x); workload.range.x=0 1e-300",
    "workload.expr=tanh(x) + cos(x) + erf(x) + atan(x); workload.range.x=0 0",
    "workload.expr=pow(1, x); workload.range.x=0 3",
    "workload.expr=erf(x); workload.range.x=8 10; workload.table=none",
    "workload.expr=gelu; workload.range.x=-20 -10; workload.table=none"};

START_TEST(thin_and_saturated_ranges_are_generated)
{
    g_autoptr(settings) config = config_from(PRO "; workload.shape=500; %s", thin_ranges[_i]);
    g_autoptr(json_t) report = report_of(config, (run_options){.verify = true});
    ck_assert_double_le(fact_of(report, "error_observed"), fact_of(report, "error_bound"));
}
END_TEST

static const char *const preconditions[] = {"(<= 0 y x 1)", "(and (<= 0 x 1) (<= 0 y x))",
                                            "(and (<= (fabs x) 1) (>= 1 (fabs y)))",
                                            "(and (< 0 x INFINITY) (< x 1) (< -1 y x))"};

START_TEST(ranges_follow_from_a_precondition)
{
    g_autofree char *text =
        g_strdup_printf("(FPCore (x y) :precision binary80 :pre %s (* x y))", preconditions[_i]);
    g_autoptr(settings) config =
        config_from(PRO "; workload.shape=500; workload.precision=f64; workload.file=%s",
                    scratch_file("f.fpcore", text));
    g_autoptr(json_t) report = report_of(config, (run_options){.verify = true});
    ck_assert_double_le(fact_of(report, "error_bound"), 0x1p-51);
}
END_TEST

/* The large term needs f64 and the small one does not, so that tensor shrinks alone. */
START_TEST(precisions_follow_each_variables_weight)
{
    g_autoptr(settings) config =
        config_from(PRO "; workload.expr=x + 1e-6 * y; workload.range.x=1 2; workload.range.y=1 2;"
                        "workload.precision=auto; workload.max_error=1e-8");
    g_autoptr(json_t) report = report_of(config, (run_options){.baselines = true});
    assert_near(fact_of(report, "memory_saved"), 1 - (8 + 2 + 8) / 24.0, 1e-12);
    assert_near(fact_of(report, "time_saved"), 0.2, 0.3);
    assert_contains(
        json_string_value(json_object_get(json_object_get(report, "workload"), "assignment")),
        "f16: y");
}
END_TEST

START_TEST(a_table_gives_way_to_a_given_tile)
{
    g_autoptr(settings) config =
        config_from("workload.kind=tensor; workload.expr=sin(x); workload.range.x=-9 9;"
                    "workload.tile=4000; workload.buffers=1");
    g_autoptr(json_t) report = report_of(config, (run_options){0});
    ck_assert_double_le(fact_of(report, "table_bytes"), 65536 - 64000);
}
END_TEST

static int *sollya_starts;

int sollya_lib_init(void);
int sollya_lib_init(void)
{
    if (sollya_starts)
        ++*sollya_starts;
    int (*real)(void) = NULL;
    *(void **)&real = dlsym(dlopen("libsollya.so", RTLD_NOW), "sollya_lib_init");
    return real();
}

START_TEST(other_tiles_fit_nothing_again)
{
    sollya_starts = child_shared_memory(sizeof *sollya_starts);
    const char *text = "workload.expr=mish; workload.precision=auto; workload.max_error=1e-4";
    time_of(text, "workload.tile=256");
    ck_assert_int_eq(*sollya_starts, 1);
    time_of(text, "workload.tile=512");
    time_of(text, "workload.tile=4096; workload.buffers=3; workload.unroll=2");
    ck_assert_int_eq(*sollya_starts, 1);
    time_of(text, "workload.max_error=1e-9");
    ck_assert_int_eq(*sollya_starts, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, compute_matches_a_hand_calculation);
    tcase_add_test(tests, a_function_costs_its_instructions);
    tcase_add_test(tests, a_broadcast_tensor_is_fetched_once_for_each_buffer);
    tcase_add_loop_test(tests, odd_rows_of_halves_verify, 0, 4);
    tcase_add_loop_test(tests, a_preloaded_table_beats_gld, 0, G_N_ELEMENTS(calls));
    tcase_add_test(tests, a_larger_table_lowers_the_degree_and_leaves_less_ldm);
    tcase_add_loop_test(tests, a_looser_target_is_never_slower, 0, 5);
    tcase_add_test(tests, auto_is_no_slower_than_any_one_precision_that_meets_the_target);
    tcase_add_test(tests, auto_finds_a_loose_form_in_a_high_precision);
    tcase_add_loop_test(tests, thin_and_saturated_ranges_are_generated, 0,
                        G_N_ELEMENTS(thin_ranges));
    tcase_add_loop_test(tests, ranges_follow_from_a_precondition, 0, G_N_ELEMENTS(preconditions));
    tcase_add_test(tests, precisions_follow_each_variables_weight);
    tcase_add_test(tests, a_table_gives_way_to_a_given_tile);
    tcase_add_test(tests, other_tiles_fit_nothing_again);
}
