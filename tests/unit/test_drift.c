/* Cores that drift apart hide their compute behind each other's DMA, and a barrier undoes that.
 * The figures are for element-wise C=A*B on one SW26010 group: J. Fang's PhD thesis, Fig. 3.6. */
#include "support.h"

#include <stdio.h>

static const struct {
    uint64_t length;
    double compute_ms, dma_ms; /* given to the model */
    double unsynchronised_ms, barrier_ms;
} measured[] = {
    {2048, 0.66, 1.07, 1.1, 1.54},       {4096, 1.3, 1.82, 1.83, 2.81},
    {8192, 2.58, 3.33, 3.42, 5.48},      {16384, 5.15, 6.32, 6.74, 11.08},
    {32768, 10.28, 12.04, 13.36, 22.01},
};

typedef struct product {
    uint64_t bytes, rounds;
    double cycles;
    bool barrier;
    sw_array array;
} product;

static void multiply(sw_core *core, const void *argument)
{
    const product *p = argument;
    sw_buffer a = sw_ldm_alloc(core, "a", p->bytes);
    sw_buffer b = sw_ldm_alloc(core, "b", p->bytes);
    sw_region region = sw_span(&p->array, sw_core_index(core) * p->bytes, p->bytes);
    for (uint64_t round = 0; round < p->rounds; round++) {
        sw_token first = sw_get(core, a, region);
        sw_wait(core, sw_both(core, first, sw_get(core, b, region)));
        sw_compute_cycles(core, p->cycles);
        if (p->barrier)
            sw_barrier(core, SW_ALL);
        sw_wait(core, sw_put(core, a, region));
    }
}

static void launch(sw_core *host, const void *state)
{
    product p = *(const product *)state;
    p.array = sw_array_alloc(host, "arrays", 64 * p.bytes);
    sw_spawn(host, multiply, &p);
    sw_join(host);
}

START_TEST(drift_and_barriers_match_the_chip)
{
    machine m = machine_from("machine.launch_time=0");
    double total_error = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(measured); i++) {
        /* The thesis gives no round count, so take the one that matches its DMA-only time, and
         * scale away what rounding that count leaves. */
        product p = {.bytes = measured[i].length / 2, .rounds = 20};
        p.rounds =
            (uint64_t)lround(20 * measured[i].dma_ms / (run_program(&m, launch, &p).time * 1e3));
        double to_ms = measured[i].dma_ms / run_program(&m, launch, &p).time;
        p.cycles = measured[i].compute_ms / to_ms / (double)p.rounds * m.worker.clock;
        double unsynchronised = run_program(&m, launch, &p).time * to_ms;
        p.barrier = true;
        double with_barrier = run_program(&m, launch, &p).time * to_ms;
        total_error += fabs(unsynchronised / measured[i].unsynchronised_ms - 1) +
                       fabs(with_barrier / measured[i].barrier_ms - 1);
        ck_assert_double_gt(with_barrier, 1.3 * unsynchronised);
    }
    double mean_error = total_error / (2 * (int)G_N_ELEMENTS(measured));
    printf("C=A*B: mean error %.1f%%\n", 100 * mean_error);
    ck_assert_double_le(mean_error, 0.08);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, drift_and_barriers_match_the_chip);
}
