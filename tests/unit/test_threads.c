/* The caches against a plain LRU list, and threads and warps against calculations by hand. */
#include "models/lru.h"
#include "models/predictor.h"
#include "support.h"

/* A cycle is 1 ns. A line from memory takes 100 ns more than a hit, and no bandwidth binds. */
#define FAST_PATHS                                                                                 \
    "machine.clock=1 GHz; machine.launch_time=0; machine.load_latency=4 cycles;"                   \
    "machine.llc_latency=24 cycles; machine.memory_latency=104 ns; machine.memory_peak=1e6 GB/s;"  \
    "machine.llc_bandwidth=1e6 GB/s; machine.core_llc_bandwidth=1e6 GB/s;"                         \
    "machine.read_bandwidth=1e6 GB/s; machine.write_bandwidth=1e6 GB/s; machine.cores=1;"
#define CPU                                                                                        \
    "machine.model=xeon6148;" FAST_PATHS "machine.core_memory_bandwidth=1e6 GB/s;"                 \
    "machine.misses=1000; machine.line_misses=1000; machine.mispredict_time=0 cycles;"
#define GPU                                                                                        \
    "machine.model=v100;" FAST_PATHS "machine.queue_time=0; machine.mixed_queue_time=0;"           \
    "machine.latency_spread=0; machine.block_time=0;"

enum {
    STEPS = 20000,
    ROW = 64
};

START_TEST(the_caches_follow_a_plain_lru_list)
{
    enum {
        INNER = 256,
        OUTER = 2048,
        TOUCHES = 60000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    int rows = g_rand_int_range(random, 100, 6 * OUTER);
    lru cache = {0};
    lru_reset(&cache, 1, (uint64_t)OUTER * ROW, ROW);
    lru_resize(&cache, (uint64_t)INNER * ROW, (uint64_t)OUTER * ROW);
    g_autofree uint32_t *list = g_new0(uint32_t, OUTER + 1);
    double ours[3] = {0};
    double plain[3] = {0};
    for (int i = 0; i < TOUCHES; i++) {
        uint32_t row = 1 + (uint32_t)(rows * pow(g_rand_double(random), 1 + _i % 3));
        uint32_t place = 0;
        while (place < OUTER && list[place] != row)
            place++;
        memmove(list + 1, list, place * sizeof *list);
        list[0] = row;
        plain[(place >= INNER) + (place >= OUTER)]++;
        ours[lru_touch(&cache, row, ROW)]++;
    }
    for (int level = 0; level < 3; level++)
        ck_assert_double_eq_tol(ours[level] / TOUCHES, plain[level] / TOUCHES, 0.03);
    lru_clear(&cache);
}
END_TEST

START_TEST(the_predictor_learns_a_loop_but_not_chance)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree predictor *p = g_new0(predictor, 2);
    double right[2] = {0};
    for (uint32_t i = 0; i < STEPS; i++) {
        right[0] += predict(&p[0], i % 11 == 0 ? 3 : 9);
        right[1] += predict(&p[1], g_rand_boolean(random) ? 3 : 9);
    }
    ck_assert_double_gt(right[0] / STEPS, 0.99);
    ck_assert_double_eq_tol(right[1] / STEPS, 0.5, 0.03);
}
END_TEST

/* Every thread takes STEPS steps on rows of its own, or on row 0. */
typedef struct trial {
    sw_work work;
    sw_use use;
    sw_pattern pattern;
    uint32_t blocks, warps;
    bool is_one_row;
    uint64_t scratchpad_bytes;
} trial;

static void take_steps(sw_block *block, uint64_t index, const void *context)
{
    const trial *t = context;
    for (uint32_t warp = 0; warp < t->warps; warp++) {
        if (warp > 0)
            sw_next_warp(block);
        for (uint32_t i = 0; i < STEPS; i++)
            *sw_step(block, 0) =
                t->is_one_row ? 0 : ((uint32_t)index * t->warps + warp) * STEPS + i;
    }
}

static void launch_trial(sw_core *host, const void *state)
{
    const trial *t = state;
    sw_array array = sw_array_alloc(host, "rows", (uint64_t)t->blocks * t->warps * STEPS * ROW);
    sw_form form = {t->work, .touch_count = 1, {{&array, ROW, sizeof(double), t->use, t->pattern}}};
    sw_launch(host, &(sw_grid){&form, 1, t->blocks, take_steps, t, t->warps, t->scratchpad_bytes});
}

static double step_nanoseconds(const char *hardware, trial t)
{
    machine m = machine_from(hardware);
    t.blocks = MAX(t.blocks, 1);
    t.warps = MAX(t.warps, 1);
    return run_program(&m, launch_trial, &t).time * 1e9 / STEPS;
}

static const sw_work small = {.busy_cycles = 2, .latency_cycles = 20, .instructions = 10};

START_TEST(a_cpu_overlaps_misses_up_to_its_tightest_limit)
{
    trial reads = {.work = small};
    /* The window holds five steps, each for a miss and its own 2 cycles. */
    assert_near(step_nanoseconds(CPU "machine.window=50", reads), 102.0 / 5, 0.02);
    assert_near(step_nanoseconds(CPU "machine.window=1000; machine.misses=4", reads), 100.0 / 4,
                0.01);
    assert_near(
        step_nanoseconds(CPU "machine.window=1000; machine.core_memory_bandwidth=8 GB/s", reads), 8,
        0.01);
    reads.blocks = 4;
    assert_near(step_nanoseconds(CPU "machine.cores=4; machine.read_bandwidth=8 GB/s", reads),
                4 * 8, 0.01);
    assert_near(step_nanoseconds(CPU "machine.window=50", (trial){small, .pattern = SW_SEQUENTIAL}),
                2, 0.01);
}
END_TEST

START_TEST(adds_to_one_row_wait_for_each_other)
{
    assert_near(step_nanoseconds(CPU "machine.update_latency=14 cycles",
                                 (trial){small, SW_UPDATE, .is_one_row = true}),
                14, 0.01);
    assert_near(step_nanoseconds(CPU "machine.atomic_time=20 cycles",
                                 (trial){small, SW_ATOMIC, .is_one_row = true}),
                8 * 20 + 2, 0.01);
    /* Two sectors, from each of 8 warps on each of 4 multiprocessors. */
    assert_near(step_nanoseconds(GPU "machine.cores=4; machine.atomic_time=3 cycles",
                                 (trial){small, SW_ATOMIC, .blocks = 4, 8, true}),
                32 * 2 * 3, 0.03);
}
END_TEST

START_TEST(warps_hide_latency_until_the_issue_slots_are_full)
{
    assert_near(step_nanoseconds(GPU "machine.groups=1", (trial){.work = small}), 120, 0.01);
    assert_near(step_nanoseconds(GPU "machine.groups=1", (trial){small, .warps = 16}), 120, 0.01);
    trial busy = {{5, 20, .instructions = 20}, .blocks = 4, 16};
    /* Some warps end early, and the last few no longer fill the slots. */
    assert_near(step_nanoseconds(GPU "machine.groups=1", busy), 64 * 5 * 1.02, 0.02);
    /* With room for one block's shared memory, the four run in turn. */
    busy.scratchpad_bytes = 50000;
    assert_near(step_nanoseconds(GPU "machine.groups=1", busy), 4 * 120, 0.01);
    /* A lane that walks a row alone waits for each of its two sectors. */
    assert_near(step_nanoseconds(GPU "machine.groups=1", (trial){small, .pattern = SW_BY_LANE}),
                220, 0.01);
}
END_TEST

START_TEST(blocks_that_write_one_row_race_unless_both_use_atomics)
{
    machine m = machine_from(_i % 2 ? "machine.model=v100" : "machine.model=xeon6148");
    trial t = {small, (sw_use)(_i / 2), .blocks = 2, 1, true};
    run_totals totals;
    error err;
    bool passed = try_program(&m, launch_trial, &t, RUN_PARALLEL, (run_options){.verify = true},
                              &totals, &err);
    ck_assert(passed == (t.use == SW_READ || t.use == SW_ATOMIC));
    if (!passed)
        assert_contains(err.text, "both write row 0 of `rows`");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_caches_follow_a_plain_lru_list, 0, 12);
    tcase_add_test(tests, the_predictor_learns_a_loop_but_not_chance);
    tcase_add_test(tests, a_cpu_overlaps_misses_up_to_its_tightest_limit);
    tcase_add_test(tests, adds_to_one_row_wait_for_each_other);
    tcase_add_test(tests, warps_hide_latency_until_the_issue_slots_are_full);
    tcase_add_loop_test(tests, blocks_that_write_one_row_race_unless_both_use_atomics, 0, 8);
}
