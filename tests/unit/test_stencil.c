/* The stencil workload: right answers, and the directions in which its options move the time. */
#include "support.h"

#define STENCIL "workload.kind=stencil;"

static const struct {
    const char *pattern, *grid, *tile;
} problems[] = {
    {"2d5p", "53x61", "5x7"},
    {"2d9p", "53x61", "3x16"},
    {"star3", "53x61", "7x11"},
    {"(-2,0) (-1,0) (0,0) (0,1) (0,2)", "53x61", "2x13"},
    {"(1,1) (2,-1)", "53x61", "1x1"},
    {"3d7p", "19x23x29", "3x4x8"},
    {"3d27p", "19x23x29", "2x5x3"},
    {"box2", "17x19x23", "1x2x3"},
    {"(0,0,0) (-1,2,0) (1,0,-2)", "19x23x29", "4x3x5"},
};

static void assert_verifies(const settings *config)
{
    g_autoptr(json_t) report = report_of(config, (run_options){.verify = true});
    ck_assert(json_is_true(json_object_get(report, "verified")));
}

START_TEST(every_combination_verifies_on_prime_extents)
{
    for (int buffers = 1; buffers <= 3; buffers++)
        for (int time_tile = 1; time_tile <= 3; time_tile++)
            for (int stream = 0; stream <= 1; stream++)
                for (int groups = 1; groups <= 4; groups++) {
                    g_autoptr(settings) config = config_from(
                        STENCIL "workload.pattern=%s; workload.grid=%s; workload.tile=%s;"
                                "workload.steps=5; workload.buffers=%d; workload.time_tile=%d;"
                                "workload.stream=%d; machine.groups=%d; machine.ldm=128 KiB;"
                                "workload.halo_packing=%s; workload.align=%d; machine.cores=%d",
                        problems[_i].pattern, problems[_i].grid, problems[_i].tile, buffers,
                        time_tile, stream, groups, buffers == 2 ? "host" : "cores", buffers % 2,
                        buffers == 1 ? 64 : 7);
                    assert_verifies(config);
                }
}
END_TEST

static const char *const special_cases[] = {
    "workload.pattern=3d27p; workload.grid=11x13x17; workload.decomposition=2x2x2;"
    "machine.chip_groups=8; machine.groups=8; workload.time_tile=2",
    "workload.pattern=3d27p; workload.grid=11x13x17; workload.decomposition=1x1x4;"
    "machine.groups=4; workload.halo_packing=host",
    "workload.pattern=star2; workload.grid=1009; machine.groups=3; workload.time_tile=3",
    "workload.pattern=2d5p; workload.grid=1x1",
    "workload.pattern=(0,0); workload.grid=7x5; machine.groups=2; workload.stream=yes",
    "workload.pattern=2d9p; workload.grid=13x17; workload.tile=999x999; workload.time_tile=32",
    "workload.pattern=3d7p; workload.grid=13x17x19; workload.precision=f32; workload.buffers=4",
    "workload.pattern=2d9p; workload.grid=31x38; workload.precision=f16; machine.lanes_f16=16;"
    "machine.groups=4; workload.decomposition=2x2; workload.time_tile=2; workload.stream=yes",
};

START_TEST(special_cases_verify)
{
    g_autoptr(settings) config = config_from(STENCIL "workload.steps=7; %s", special_cases[_i]);
    assert_verifies(config);
}
END_TEST

static double field_of(const char *field, const char *base, const char *change)
{
    g_autoptr(settings) config = config_from(STENCIL "%s; %s", base, change);
    g_autoptr(json_t) report = report_of(config, (run_options){0});
    return report_number(report, field);
}

#define PLANE                                                                                      \
    "workload.pattern=2d5p; workload.grid=2048x2048; workload.tile=16x64; workload.steps=24"
#define HEAVY                                                                                      \
    "workload.pattern=box3; workload.grid=1024x1024; workload.tile=16x64; workload.simd=no;"       \
    "workload.unroll=1"

static const struct {
    const char *base, *faster, *slower;
    double gain;
} directions[] = {
    {PLANE, "workload.align=yes", "workload.align=no", 1.2},
    {PLANE, "workload.time_tile=4", "workload.time_tile=1", 2},
    {PLANE, "workload.stream=yes", "workload.stream=no", 1.03},
    {PLANE, "workload.precision=f32", "workload.precision=f64", 1.5},
    {PLANE, "machine.groups=4", "machine.groups=1", 3},
    {PLANE "; machine.cores=1", "workload.buffers=2", "workload.buffers=1", 1.3},
    {PLANE "; machine.groups=4; workload.decomposition=1x4", "workload.halo_packing=cores",
     "workload.halo_packing=host", 1.05},
    {HEAVY, "workload.simd=yes", "workload.simd=no", 3},
    {HEAVY, "workload.unroll=4", "workload.unroll=1", 3},
};

START_TEST(an_optimisation_helps)
{
    ck_assert_double_gt(field_of("time_s", directions[_i].base, directions[_i].slower),
                        field_of("time_s", directions[_i].base, directions[_i].faster) *
                            directions[_i].gain);
}
END_TEST

START_TEST(traffic_equals_a_count_by_hand)
{
    const char *base = "workload.pattern=2d5p; workload.grid=8x16; workload.tile=4x16;"
                       "workload.steps=2; machine.cores=1";
    ck_assert_double_eq(field_of("flops", base, "workload.time_tile=2"), 2 * 128 * 9);
    ck_assert_double_eq(field_of("memory_bytes", base, "workload.time_tile=1"),
                        2 * 2 * (6 * 18 + 64) * 8);
    /* A halo of two, except where the grid's boundary ends it. */
    ck_assert_double_eq(field_of("memory_bytes", base, "workload.time_tile=2"),
                        2 * (7 * 18 + 64) * 8);
    ck_assert_double_eq(field_of("memory_bytes", base, "workload.stream=yes"),
                        2 * (10 * 18 + 128) * 8);
}
END_TEST

START_TEST(an_exact_fit_passes_and_a_byte_less_does_not)
{
    for (int spare = 0; spare >= -1; spare--) {
        g_autoptr(settings) config =
            config_from(STENCIL "workload.pattern=2d5p; workload.grid=64x64; workload.tile=6x14;"
                                "workload.buffers=2; machine.ldm=%d B",
                        2 * (8 * 16 + 6 * 14) * 8 + spare);
        error err;
        g_autoptr(json_t) report = try_report(config, (run_options){0}, &err);
        ck_assert_int_eq(err.status, spare == 0 ? STATUS_OK : STATUS_BAD_INPUT);
        ck_assert(!report || report_number(report, "ldm_peak_bytes") == 3392);
    }
}
END_TEST

START_TEST(the_shortcut_waits_for_a_wave_to_cross_the_groups)
{
    g_autoptr(settings) config = config_from(
        STENCIL
        "workload.grid=320x3; workload.pattern=(-1,-1); workload.tile=2x8; workload.steps=35;"
        "workload.time_tile=2; workload.align=no; workload.halo_packing=host;"
        "machine.chip_groups=8; machine.groups=8; machine.launch_time=0");
    g_autoptr(json_t) usual = report_of(config, (run_options){0});
    g_autoptr(json_t) exact = report_of(config, (run_options){.exact = true});
    assert_near(report_number(usual, "time_s"), report_number(exact, "time_s"), 0.01);
}
END_TEST

START_TEST(the_work_does_not_grow_with_the_steps)
{
    const char *base = _i ? PLANE "; machine.groups=4" : PLANE;
    ck_assert_double_eq(field_of("operations", base, "workload.steps=1000000000"),
                        field_of("operations", base, "workload.steps=10"));
    ck_assert_double_eq(field_of("flops", base, "workload.steps=1000000"), 2048.0 * 2048 * 9e6);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_combination_verifies_on_prime_extents, 0,
                        G_N_ELEMENTS(problems));
    tcase_add_loop_test(tests, special_cases_verify, 0, G_N_ELEMENTS(special_cases));
    tcase_add_loop_test(tests, an_optimisation_helps, 0, G_N_ELEMENTS(directions));
    tcase_add_test(tests, the_shortcut_waits_for_a_wave_to_cross_the_groups);
    tcase_add_test(tests, traffic_equals_a_count_by_hand);
    tcase_add_test(tests, an_exact_fit_passes_and_a_byte_less_does_not);
    tcase_add_loop_test(tests, the_work_does_not_grow_with_the_steps, 0, 2);
}
