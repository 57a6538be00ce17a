/* The tensor workload's error bounds: by hand, and against many values of random operations.
 * --verify fails if any element errs by more than the bound. */
#include "support.h"

#include <stdlib.h>

#define PRO "machine.model=sw26010pro; workload.kind=tensor; workload.shape=30000"

static double fact_of(const json_t *report, const char *name)
{
    return report_number(json_object_get(report, "workload"), name);
}

START_TEST(bounds_match_a_hand_calculation)
{
    /* In units of 2^-24, half the last place of an f32 between 1 and 2. */
    static const struct {
        const char *expr;
        double units;
    } cases[] = {
        {"x", 1},
        {"x + y", 1 + 1 + 2},
        {"x - y", 1 + 1}, /* the difference is exact */
        {"4 * x", 4},     /* and so is this product */
        {"x * y", 2 + 2 + 2},
        {"(x + y / 2) - x", 0.5 + 2}, /* the errors of x cancel */
        {"max(x, 3) + 0.5", 2},
        {"sqrt(x)", 0.5 + 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(settings) config = config_from(
            PRO "; workload.precision=f32; workload.expr=%s; workload.range.x=1.0001 2%s",
            cases[i].expr, strchr(cases[i].expr, 'y') ? "; workload.range.y=1.0001 2" : "");
        g_autoptr(json_t) report = report_of(config, (run_options){.verify = true});
        assert_near(fact_of(report, "error_bound"), cases[i].units * 0x1p-24, 0.006);
    }
}
END_TEST

/* Intervals alone see a zero in these divisors, and an unbounded slope in these roots. */
START_TEST(hard_ranges_are_bounded)
{
    static const char *const cases[] = {"1 / (x*x - 2*x*y + y*y + 0.01)",
                                        "1 / (x - x + y - y + 1e-9)",
                                        "sqrt(x^2 + y^2)",
                                        "abs(x) ^ 0.3 + y",
                                        "abs(x) ^ (y + 10)",
                                        "sqrt(max(x, 0)) * y",
                                        "exp(-1e200 * x * x) + y"};
    g_autoptr(settings) config = config_from(
        PRO "; workload.expr=%s; workload.range.x=-9 9; workload.range.y=-9 9", cases[_i]);
    g_autoptr(json_t) report = report_of(config, (run_options){.verify = true});
    ck_assert_double_lt(fact_of(report, "error_bound"), 1e5);
}
END_TEST

static void add_range(GString *text, GRand *random, const char *name, double lo, double hi)
{
    double width = (hi - lo) * pow(10, -g_rand_int_range(random, 0, 3) * g_rand_double(random));
    double start = g_rand_boolean(random) ? g_rand_double_range(random, lo, hi - width + DBL_MIN)
                                          : CLAMP(-width / 2, lo, hi - width);
    g_string_append_printf(text, "; workload.range.%s=%.17g %.17g", name, start, start + width);
}

static const struct {
    const char *expr;
    double lo, hi;
} functions[] = {{"exp(x)", -30, 10},    {"log(x)", 0.001, 900}, {"sin(x)", -90, 90},
                 {"cos(x)", -90, 90},    {"tan(x)", -1.5, 1.5},  {"atan(x)", -40, 40},
                 {"tanh(x)", -25, 25},   {"erf(x)", -7, 7},      {"x ^ 1.3", 0, 50},
                 {"x ^ -0.7", 0.01, 50}, {"1.5 ^ x", -20, 20}};

/* A function on a random range, in a random form. A loose target takes it to low degrees, where
 * the polynomial's own error fills the bound. */
START_TEST(generated_functions_keep_their_bounds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    size_t which = (size_t)_i % G_N_ELEMENTS(functions);
    g_autoptr(GString) text = g_string_new(PRO "; machine.cores=1");
    add_choice(text, "workload.expr", functions[which].expr);
    add_range(text, random, "x", functions[which].lo, functions[which].hi);
    add_choice(text, "workload.precision", PICK(random, "f16", "f32", "f64"));
    const char *table = PICK(random, "auto", "ldm", "gld", which == 7 ? "auto" : "none");
    add_choice(text, "workload.table", table);
    add_choice(text, "workload.table_size",
               *table == 'l'   ? PICK(random, "4", "8", "32", "512")
               : *table == 'g' ? "16"
                               : "auto");
    g_autoptr(settings) config = config_from("%s", text->str);
    g_autoptr(json_t) full = report_of(config, (run_options){.verify = true});
    double target = fact_of(full, "error_bound") * pow(2, g_rand_int_range(random, 1, 24));
    g_autoptr(settings) looser = config_from("%s; workload.max_error=%.17g", text->str, target);
    g_autoptr(json_t) loose = report_of(looser, (run_options){.verify = true});
    ck_assert_double_le(fact_of(loose, "error_bound"), target);
}
END_TEST

/* The input's rounding is included. */
START_TEST(full_accuracy_is_a_few_last_places)
{
    static const char *const calls[] = {"exp(x) / 8", "log(x)",  "sin(x)", "cos(x)",
                                        "atan(x)",    "tanh(x)", "erf(x)"};
    for (int bits = 0; bits < SW_PRECISIONS; bits++) {
        g_autoptr(settings) config =
            config_from(PRO "; workload.expr=%s; workload.range.x=0.4 2; workload.precision=f%d",
                        calls[_i], 16 << bits);
        g_autoptr(json_t) report = report_of(config, (run_options){0});
        ck_assert_double_lt(fact_of(report, "error_bound"),
                            6 * ((double[]){0x1p-11, 0x1p-24, 0x1p-53})[bits]);
    }
}
END_TEST

// NOLINTNEXTLINE(misc-no-recursion): as deep as `depth`
static void append_expression(GString *text, GRand *random, int depth)
{
    const char *form = depth == 0 ? PICK(random, "x", "x", "y", "y", "0.3", "2", "0.125")
                                  : PICK(random, "(# + #)", "(# - #)", "(# - #)", "# * #", "# * #",
                                         "# / (1.5 + (#)^2)", "min(#, #)", "max(#, #)", "(-#)",
                                         "sqrt(abs(#))", "sin(#)", "cos(#)", "exp(-abs(#))",
                                         "log(1 + abs(#))", "tanh(#)", "atan(#)");
    for (; *form; form++)
        if (*form == '#')
            append_expression(text, random, g_rand_int_range(random, depth / 2, depth));
        else
            g_string_append_c(text, *form);
}

START_TEST(random_expressions_keep_their_bounds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) text = g_string_new(PRO "; workload.precision=auto; workload.expr=x * y - ");
    append_expression(text, random, 4);
    add_range(text, random, "x", -3, 3);
    add_range(text, random, "y", -3, 3);
    add_choice(text, "machine.cores", PICK(random, "1", "8", "64"));
    add_choice(text, "workload.storage", PICK(random, "same", "same", "f64"));
    const char *target = PICK(random, "1e-6", "1e-5", "1e-3", "1e-2", "0.1", "1");
    g_autoptr(settings) config = config_from("%s; workload.max_error=%s", text->str, target);
    g_autoptr(json_t) report = report_of(config, (run_options){.verify = true});
    ck_assert_double_le(fact_of(report, "error_observed"), fact_of(report, "error_bound"));
    ck_assert_double_le(fact_of(report, "error_bound"), strtod(target, NULL));
}
END_TEST

START_TEST(the_reachable_error_is_reachable)
{
    const char *text = PRO "; workload.expr=mish; workload.precision=auto";
    g_autoptr(settings) impossible = config_from("%s; workload.max_error=1e-20", text);
    error err;
    ck_assert_ptr_null(try_report(impossible, (run_options){0}, &err));
    assert_contains(err.text, "in f64 is ");
    double least = strtod(strstr(err.text, "in f64 is ") + strlen("in f64 is "), NULL);
    g_autoptr(settings) enough = config_from("%s; workload.max_error=%g", text, least);
    g_autoptr(json_t) report = report_of(enough, (run_options){.verify = true});
    ck_assert_double_le(report_number(json_object_get(report, "workload"), "error_bound"), least);
    g_autoptr(settings) too_little = config_from("%s; workload.max_error=%g", text, 0.97 * least);
    ck_assert_ptr_null(try_report(too_little, (run_options){0}, &err));
}
END_TEST

void add_tests(TCase *tests)
{
    const char *rounds = getenv("SWSIM_TEST_ROUNDS");
    int more = rounds ? (int)strtol(rounds, NULL, 10) : 1;
    tcase_add_test(tests, bounds_match_a_hand_calculation);
    tcase_add_loop_test(tests, hard_ranges_are_bounded, 0, 7);
    tcase_add_loop_test(tests, generated_functions_keep_their_bounds, 0, 66 * more);
    tcase_add_loop_test(tests, full_accuracy_is_a_few_last_places, 0, 7);
    tcase_add_loop_test(tests, random_expressions_keep_their_bounds, 0, 30 * more);
    tcase_add_test(tests, the_reachable_error_is_reachable);
}
