/* The stencil's analytic model, its adaptive tiling, and the directions that both must show. */
#include "support.h"

static json_t *random_report(GRand *random)
{
    bool flat = g_rand_boolean(random);
    g_autoptr(GString) text = g_string_new("workload.kind=stencil; workload.grid=");
    for (int axis = flat; axis < 3; axis++)
        g_string_append_printf(text, "%d%s", g_rand_int_range(random, 24, flat ? 1500 : 130),
                               axis < 2 ? "x" : "; workload.tile=");
    g_string_append(text, flat ? "" : PICK(random, "1x", "2x", "3x", "4x"));
    g_string_append(text, PICK(random, "2x", "4x", "7x", "8x"));
    g_string_append(text, PICK(random, "8", "20", "32", "64"));
    add_choice(text, "workload.pattern", PICK(random, "star1", "box1", "star2"));
    add_choice(text, "workload.steps", PICK(random, "4", "10"));
    add_choice(text, "workload.time_tile", PICK(random, "1", "1", "2", "3"));
    add_choice(text, "workload.buffers", PICK(random, "1", "2", "2", "3"));
    add_choice(text, "workload.stream", PICK(random, "no", "yes"));
    add_choice(text, "workload.simd", PICK(random, "no", "yes"));
    add_choice(text, "workload.unroll", PICK(random, "1", "4"));
    add_choice(text, "workload.align", PICK(random, "no", "yes"));
    add_choice(text, "machine.model", PICK(random, "sw26010", "sw26010pro"));
    add_choice(text, "machine.cores", PICK(random, "64", "64", "64", "32", "8", "1"));
    add_choice(text, "machine.groups", PICK(random, "1", "1", "1", "2", "4"));
    g_autoptr(settings) config = config_from("%s", text->str);
    error err;
    return try_report(config, (run_options){0}, &err);
}

START_TEST(the_model_follows_the_simulation)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    double total = 0;
    int fitting = 0;
    for (int i = 0; i < 200; i++) {
        g_autoptr(json_t) report = random_report(random);
        if (!report)
            continue;
        total += fabs(report_number(report, "estimate_s") / report_number(report, "time_s") - 1);
        fitting++;
    }
    printf("Model against simulation: %.1f%% on %d runs\n", 100 * total / fitting, fitting);
    ck_assert_int_gt(fitting, 150);
    ck_assert_double_le(total / fitting, 0.05);
}
END_TEST

static double time_with(const char *changes, int time_tile)
{
    g_autoptr(settings) config =
        config_from("workload.kind=stencil; workload.pattern=2d5p; workload.grid=2048x2048; "
                    "workload.steps=120; workload.stream=no; workload.time_tile=%d; %s",
                    time_tile, changes);
    g_autoptr(json_t) report = report_of(config, (run_options){0});
    return report_number(report, "time_s");
}

START_TEST(temporal_tiling_helps_up_to_an_optimum)
{
    double best = time_with("workload.tile=auto", 8);
    ck_assert_double_lt(best, time_with("workload.tile=auto", 1) / 2);
    ck_assert_double_lt(best, 0.9 * time_with("workload.tile=auto", 20));
}
END_TEST

START_TEST(aligned_rows_beat_misaligned_ones)
{
    ck_assert_double_lt(time_with("workload.tile=16x64; workload.align=yes", 1),
                        0.9 * time_with("workload.tile=16x64; workload.align=no", 1));
}
END_TEST

START_TEST(the_automatic_tile_fits_a_wide_pattern)
{
    g_autoptr(settings) config = config_from(
        "workload.kind=stencil; workload.pattern=star8; workload.grid=50x60x70; workload.steps=4");
    g_autoptr(json_t) report = report_of(config, (run_options){0});
    ck_assert_double_le(report_number(report, "ldm_peak_bytes"), 65536);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_model_follows_the_simulation);
    tcase_add_test(tests, temporal_tiling_helps_up_to_an_optimum);
    tcase_add_test(tests, aligned_rows_beat_misaligned_ones);
    tcase_add_test(tests, the_automatic_tile_fits_a_wide_pattern);
}
