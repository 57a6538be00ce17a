/* HPCG against the reference code's figures, and the directions in which its choices move the time.
 */
#include "support.h"

static json_t *hpcg_report(run_options options, const char *text, const char *change)
{
    g_autoptr(settings) config =
        config_from("workload.kind=hpcg; %s%s%s", text, *change ? "; " : "", change);
    return report_of(config, options);
}

static const json_t *fact_of(const json_t *report, const char *name)
{
    return json_object_get(json_object_get(report, "workload"), name);
}

static double residual(const json_t *report, size_t iteration)
{
    return json_number_value(json_array_get(fact_of(report, "residuals"), iteration - 1));
}

static double time_of(const char *text, const char *change)
{
    g_autoptr(json_t) report = hpcg_report((run_options){0}, text, change);
    return report_number(report, "time_s");
}

/* As printed by HPCG 3.1, github.com/hpcg-benchmark/hpcg@114602d458d1. The flops are for 50
 * iterations. */
static const size_t printed_iterations[] = {1, 2, 5, 10, 20};
static const struct {
    const char *grid;
    double nonzeros, levels, dot, spmv, multigrid;
    double residuals[G_N_ELEMENTS(printed_iterations)];
} references[] = {{"workload.grid=16x16x16",
                   97336,
                   106,
                   1236992,
                   9928272,
                   54504800,
                   {0.175288, 0.083595, 4.17347e-4, 1.63531e-7, 2.01269e-15}},
                  {"workload.grid=24x24x24",
                   343000,
                   162,
                   4174848,
                   34986000,
                   193268600,
                   {0.181181, 0.0931077, 7.14112e-3, 1.36691e-5, 7.22219e-11}},
                  {"workload.grid=32x32x32",
                   830584,
                   218,
                   9895936,
                   84719568,
                   469484000,
                   {0.183273, 0.0969546, 0.033451, 9.42444e-5, 1.031e-8}},
                  {"workload.grid=48x48x48",
                   2863288,
                   330,
                   33398784,
                   292055376,
                   1623615200,
                   {0.184754, 0.0997688, 0.0380483, 3.31401e-3, 2.93266e-6}}};

/* The larger grids take long under the sanitizers, so they run only for SWSIM_TEST_ROUNDS. */
START_TEST(the_residuals_are_the_references)
{
    static const char *const kinds[] = {"workload.iterations=20; workload.symgs=dataflow",
                                        "workload.iterations=20; workload.symgs=levels"};
    g_autoptr(json_t) report =
        hpcg_report((run_options){.verify = true}, references[_i / 2].grid, kinds[_i % 2]);
    for (size_t k = 0; k < G_N_ELEMENTS(printed_iterations); k++)
        assert_near(residual(report, printed_iterations[k]), references[_i / 2].residuals[k], 1e-5);
}
END_TEST

START_TEST(the_flops_are_the_references)
{
    g_autoptr(json_t) report = hpcg_report((run_options){0}, references[_i].grid, "");
    const json_t *flops = fact_of(report, "flops");
    ck_assert_double_eq(json_number_value(fact_of(report, "nnz")), references[_i].nonzeros);
    ck_assert_double_eq(json_number_value(fact_of(report, "levels")), references[_i].levels);
    ck_assert_double_eq(report_number(flops, "dot"), references[_i].dot);
    ck_assert_double_eq(report_number(flops, "waxpby"), references[_i].dot);
    ck_assert_double_eq(report_number(flops, "spmv"), references[_i].spmv);
    ck_assert_double_eq(report_number(flops, "preconditioner"), references[_i].multigrid);
    ck_assert_double_eq(report_number(report, "flops"),
                        2 * references[_i].dot + references[_i].spmv + references[_i].multigrid);
}
END_TEST

START_TEST(colouring_runs_until_it_reaches_the_references_residual)
{
    const char *text = "workload.grid=16x8x24; workload.iterations=10";
    g_autoptr(json_t) natural = hpcg_report((run_options){.verify = true}, text, "");
    g_autoptr(json_t) counted = hpcg_report((run_options){0}, text, "workload.symgs=colours");
    g_autoptr(json_t) real =
        hpcg_report((run_options){.verify = true}, text, "workload.symgs=colours");
    size_t needed = json_array_size(fact_of(real, "residuals"));
    ck_assert_double_eq(json_number_value(fact_of(counted, "colours")), 8);
    ck_assert_double_eq(json_number_value(fact_of(counted, "extra_iterations")),
                        (double)needed - 10);
    ck_assert_double_le(residual(real, needed), residual(natural, 10));
    ck_assert_double_gt(residual(real, needed - 1), residual(natural, 10));
    for (size_t k = 1; k <= needed; k++)
        assert_near(residual(counted, k), residual(real, k), 1e-6);
    ck_assert_double_eq(report_number(counted, "flops"), report_number(natural, "flops"));
}
END_TEST

START_TEST(dataflow_beats_levels_which_beat_the_host)
{
    g_autofree char *text =
        g_strconcat(references[_i % 4].grid, _i < 4 ? "" : "; machine.model=sw26010pro", NULL);
    double levels = time_of(text, "workload.symgs=levels");
    ck_assert_double_lt(time_of(text, "workload.symgs=dataflow"), levels);
    ck_assert_double_lt(levels, time_of(text, "workload.symgs=host"));
}
END_TEST

START_TEST(the_best_block_is_neither_the_smallest_nor_the_largest)
{
    const char *text = "workload.grid=32x32x32; workload.kernel=symgs";
    double usual = time_of(text, "");
    ck_assert_double_gt(time_of(text, "workload.block=2"), 3 * usual);
    ck_assert_double_gt(time_of(text, "workload.block=1024"), 3 * usual);
}
END_TEST

START_TEST(symgs_on_the_host_is_the_baseline)
{
    g_autoptr(json_t) report =
        hpcg_report((run_options){.baselines = true}, "workload.grid=9x20x30",
                    "workload.kernel=symgs; workload.symgs=host");
    assert_near(report_number(report, "speedup_vs_host"), 1, 1e-9);
}
END_TEST

/* `spread` says how far from the diagonal the entries lie. Some rows are dense if `has_dense_rows`.
 */
static char *random_matrix(GRand *random, int rows, int spread, bool has_dense_rows)
{
    g_autoptr(GString) entries = g_string_new(NULL);
    int count = 0;
    for (int row = 0; row < rows; row++, count++) {
        g_string_append_printf(entries, "%d %d %d\n", row + 1, row + 1, 2 * rows);
        int others = has_dense_rows && g_rand_int_range(random, 0, 40) == 0 ? rows : 4;
        for (; others > 0; others--, count++)
            g_string_append_printf(
                entries, "%d %d %.3f\n", row + 1,
                (row + rows + g_rand_int_range(random, -spread, spread + 1)) % rows + 1,
                g_rand_double_range(random, -1, 1));
    }
    g_autofree char *text =
        g_strdup_printf("%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n%s", rows, rows,
                        count, entries->str);
    g_autofree char *name = g_strdup_printf("rows%d.mtx", rows);
    return g_strdup_printf("workload.file=%s", scratch_file(name, text));
}

START_TEST(unsymmetric_matrices_with_long_rows_verify)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    int rows = g_rand_int_range(random, 1, 500);
    g_autofree char *file = random_matrix(random, rows, _i % 3 ? rows : MIN(rows, 3), true);
    g_autoptr(GString) text = g_string_new("workload.iterations=2");
    add_choice(text, "workload.symgs", PICK(random, "dataflow", "dataflow", "levels", "colours"));
    add_choice(text, "workload.block", PICK(random, "1", "7", "auto", "1000"));
    add_choice(text, "workload.policy", PICK(random, "fifo", "critical", "locality", "static"));
    add_choice(text, "machine.ldm", PICK(random, "256 B", "2 KiB", "64 KiB"));
    g_autoptr(json_t) report = hpcg_report((run_options){.verify = true}, file, text->str);
    ck_assert(json_is_true(json_object_get(report, "verified")));
    ck_assert_double_lt(residual(report, 2), 0.01);
}
END_TEST

START_TEST(scattered_columns_cost_more_than_a_band)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *band = random_matrix(random, 20000, 8, false);
    double banded = time_of(band, "workload.kernel=spmv");
    g_autofree char *scattered = random_matrix(random, 20001, 20000, false);
    ck_assert_double_gt(time_of(scattered, "workload.kernel=spmv"), 3 * banded);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_residuals_are_the_references, 0,
                        g_getenv("SWSIM_TEST_ROUNDS") ? 8 : 4);
    tcase_add_loop_test(tests, the_flops_are_the_references, 0, 4);
    tcase_add_test(tests, colouring_runs_until_it_reaches_the_references_residual);
    tcase_add_loop_test(tests, dataflow_beats_levels_which_beat_the_host, 0, 8);
    tcase_add_test(tests, the_best_block_is_neither_the_smallest_nor_the_largest);
    tcase_add_test(tests, symgs_on_the_host_is_the_baseline);
    tcase_add_loop_test(tests, unsymmetric_matrices_with_long_rows_verify, 0, 40);
    tcase_add_test(tests, scattered_columns_cost_more_than_a_band);
}
