/* Line counting, the pipeline and the half-precision format. */
#include "models/lines.h"
#include "support.h"

static line_count count_byte_by_byte(strided request, uint64_t line, uint64_t burst)
{
    line_count count = {0};
    for (uint64_t row = 0; row < request.rows; row++) {
        uint64_t start = request.address + row * request.pitch;
        uint64_t end = start + request.block;
        count.conflicts += row > 0 && (end - request.pitch - 1) / line % 4 == start / line % 4;
        for (uint64_t byte = start; byte < end;) {
            uint64_t bytes = 0;
            uint64_t bursts = 0;
            for (uint64_t first = byte; byte < end && byte / line == first / line; byte++, bytes++)
                bursts += byte == first || byte % burst == 0;
            count.lines++;
            count.partial += bytes < line;
            count.partial_bursts += bytes < line ? bursts : 0;
        }
    }
    return count;
}

START_TEST(line_counts_equal_a_walk_over_the_bytes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int trial = 0; trial < 3000; trial++) {
        uint64_t unit = (uint64_t)1 << g_rand_int_range(random, 0, 8);
        strided request = {unit * (uint64_t)g_rand_int_range(random, 0, 300),
                           unit * (uint64_t)g_rand_int_range(random, 1, 12),
                           (uint64_t)g_rand_int_range(random, 1, 150), 0};
        request.pitch = request.block + unit * (uint64_t)g_rand_int_range(random, 0, 40);
        uint64_t burst = trial % 2 ? 64 : 128;
        line_count fast = count_lines(request, 128, burst, 4);
        line_count slow = count_byte_by_byte(request, 128, burst);
        ck_assert_mem_eq(&fast, &slow, sizeof fast);
    }
}
END_TEST

typedef void body_builder(sw_body *body, int size);

static double cycles_of(const char *hardware, sw_core_kind kind, body_builder *build, int size)
{
    machine m = machine_from(hardware);
    error err;
    g_autoptr(sw_plan) plan = plan_new(&m, &(sw_workload){.name = "test"}, NULL, false, &err);
    sw_body *body = sw_body_new(plan);
    build(body, size);
    return sw_compile(body, kind).iteration_cycles;
}

static void chain(sw_body *body, int size)
{
    sw_value sum = SW_NONE;
    for (int i = 0; i < size; i++)
        sum = sw_emit(body, SW_FMA, sw_emit(body, SW_LOAD, 0, 0, 0), SW_NONE, sum);
    sw_emit(body, SW_STORE, sum, SW_NONE, SW_NONE);
}

static void running_sums(sw_body *body, int size)
{
    for (int i = 0; i < size; i++) {
        sw_value sum = sw_carried(body);
        sw_carry(body, sum, sw_emit(body, SW_ADD, sum, SW_NONE, SW_NONE));
    }
}

static void scaled_loads(sw_body *body, int size)
{
    for (int i = 0; i < size; i++)
        sw_emit(body, SW_MULTIPLY, sw_constant(body), sw_emit(body, SW_LOAD, 0, 0, 0), SW_NONE);
}

static void divides(sw_body *body, int size)
{
    for (int i = 0; i < size; i++)
        sw_emit(body, SW_DIVIDE, SW_NONE, SW_NONE, SW_NONE);
}

#define QUICK_BRANCH "machine.branch_time=1 cycles"

static double growth(const char *hardware, body_builder *build, int from, int to)
{
    return (cycles_of(hardware, SW_WORKER, build, to) -
            cycles_of(hardware, SW_WORKER, build, from)) /
           (to - from);
}

START_TEST(a_dependent_chain_costs_its_latency_for_each_term)
{
    /* The load's 4 cycles, 7 for each term, then the store and the branch together. */
    ck_assert_double_eq(cycles_of(QUICK_BRANCH, SW_WORKER, chain, 9), 4 + 9 * 7 + 1);
    ck_assert_double_eq(growth(QUICK_BRANCH "; machine.float_latency=9 cycles", chain, 20, 120), 9);
}
END_TEST

START_TEST(independent_work_fills_the_pipes)
{
    ck_assert_double_eq(cycles_of(QUICK_BRANCH, SW_WORKER, running_sums, 1), 7);
    ck_assert_double_eq(growth(QUICK_BRANCH, running_sums, 10, 20), 1);
    ck_assert_double_eq(growth(QUICK_BRANCH, divides, 2, 6), 34);
}
END_TEST

START_TEST(constants_without_a_register_cost_a_load)
{
    ck_assert_double_eq(growth("machine.registers=128", scaled_loads, 40, 80), 1);
    ck_assert_double_eq(growth("machine.registers=28", scaled_loads, 40, 80), 2);
}
END_TEST

START_TEST(a_reorder_window_overlaps_iterations)
{
    double narrow = cycles_of("machine.host_window=4", SW_HOST, chain, 9);
    double wide = cycles_of("machine.host_window=512", SW_HOST, chain, 9);
    ck_assert_double_gt(narrow, 8 * 7);
    /* 22 instructions, four a cycle. */
    assert_near(wide, 22.0 / 4, 0.05);
}
END_TEST

static double through_half(double value)
{
    uint16_t bits = 0;
    sw_store_elements(SW_F16, &bits, &value, 1);
    sw_load_elements(SW_F16, &bits, &value, 1);
    return value;
}

START_TEST(half_precision_follows_ieee_754)
{
    double below = 0;
    for (uint16_t bits = 1; bits < 0x7C00; bits++) {
        double value = 0;
        sw_load_elements(SW_F16, &bits, &value, 1);
        double even = bits % 2 ? below : value;
        ck_assert(value > below && through_half(-value) == -value &&
                  through_half((below + value) / 2) == even);
        below = value;
    }
    ck_assert_double_eq(below, 65504);
    ck_assert_double_eq(through_half(0x1p-24), 0x1p-24);
    ck_assert_double_infinite(through_half(65520));
    ck_assert_double_nan(through_half(NAN));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, line_counts_equal_a_walk_over_the_bytes);
    tcase_add_test(tests, a_dependent_chain_costs_its_latency_for_each_term);
    tcase_add_test(tests, independent_work_fills_the_pipes);
    tcase_add_test(tests, constants_without_a_register_cost_a_load);
    tcase_add_test(tests, a_reorder_window_overlaps_iterations);
    tcase_add_test(tests, half_precision_follows_ieee_754);
}
