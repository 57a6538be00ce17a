/* The baseline: three plain scalar loops on the host, in the order M, K, N. */
#include "gemm.h"

typedef struct serial_run {
    const gemm *gemm;
    sw_array arrays[MATRICES];
} serial_run;

static void one_row(sw_core *host, uint64_t row, const void *argument)
{
    const serial_run *run = argument;
    const uint64_t *shape = run->gemm->shape.size;
    uint64_t size = sw_element_bytes(run->gemm->precision);
    uint64_t row_bytes = shape[N] * size;
    sw_region result = sw_span(&run->arrays[C], row * row_bytes, row_bytes);
    sw_access(host, SW_GET, sw_span(&run->arrays[A], row * shape[K] * size, shape[K] * size), size,
              SW_COLD);
    sw_access(host, SW_GET, sw_span(&run->arrays[B], 0, run->arrays[B].bytes), size,
              row == 0 ? SW_COLD : run->arrays[B].bytes);
    sw_access(host, SW_PUT, result, size, SW_COLD);
    /* The row of C again for each further k, with a row of B in between. */
    result.planes = shape[K] - 1;
    sw_access(host, SW_PUT, result, size, 2 * row_bytes);
    sw_compute_cycles(host, (double)shape[K] * sw_loop_cycles(run->gemm->host_loop, shape[N]));
}

void run_serial_gemm(sw_core *host, const void *state)
{
    const gemm *g = state;
    const uint64_t *shape = g->shape.size;
    uint64_t size = sw_element_bytes(g->precision);
    serial_run run = {g, .arrays = {sw_array_alloc(host, "A", shape[M] * shape[K] * size)}};
    run.arrays[B] = sw_array_alloc(host, "B", shape[K] * shape[N] * size);
    run.arrays[C] = sw_array_alloc(host, "C", shape[M] * shape[N] * size);
    sw_repeat(host, shape[M], one_row, &run);
}
