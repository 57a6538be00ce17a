/* Measures this computer, and prints its machine file. It runs no MTTKRP. */
#include "timing.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LINE = 64,
    LEVELS = 3,
    REPEATS = 7,
    STEPS = 1 << 20,
    CHAINS = 12,
    ROW_LINES = 8,
    TRIALS = 9,
    WORK_OVERHEAD = 6 /* instructions: the index, its address, the miss and the loop */
};

static volatile double sink;
static _Thread_local uint64_t random_state = 1;

static uint32_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((random_state >> 32) * limit >> 32);
}

/* Each experiment returns the seconds of one of its steps. */
typedef double experiment(char *memory, size_t bytes);

/* Other users of the computer only ever slow it down. */
static double best_of(experiment *run, char *memory, size_t bytes)
{
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++)
        best = fmin(best, run(memory, bytes));
    return best;
}

/* ---- The core ---- */

/* Shifts and exclusive ors that depend on each other take a cycle each. */
static double one_cycle(char *memory, size_t bytes)
{
    uint64_t x = (uintptr_t)memory + bytes;
    double start = seconds_now();
    for (int i = 0; i < 4 * STEPS; i++) {
        x ^= x >> 7;
        x ^= x << 9;
    }
    sink = (double)x;
    return (seconds_now() - start) / (16.0 * STEPS);
}

static inline __attribute__((always_inline)) double multiply_add(const char *memory, int chains)
{
    vector sums[CHAINS];
    vector factor = *(const vector *)memory;
    for (int k = 0; k < chains; k++)
        sums[k] = factor + k;
    double start = seconds_now();
    for (int i = 0; i < STEPS; i++)
        for (int k = 0; k < chains; k++)
            sums[k] = sums[k] * factor + 1;
    for (int k = 0; k < chains; k++)
        sink = sums[k][0] + sums[k][LANES - 1];
    return (seconds_now() - start) / STEPS / chains;
}

static double float_latency(char *memory, size_t bytes)
{
    return multiply_add(memset(memory, 0, bytes), 1);
}

static double float_interval(char *memory, size_t bytes)
{
    return multiply_add(memset(memory, 0, bytes), CHAINS);
}

static double update_one_place(char *memory, size_t bytes)
{
    volatile vector *place = memset(memory, 0, bytes);
    double start = seconds_now();
    for (size_t i = 0; i < STEPS; i++)
        *place = *place * *(vector *)(memory + LINE) + 1;
    return (seconds_now() - start) / STEPS;
}

/* One flag in `bytes` is set, at random. */
static double branch(char *memory, size_t bytes)
{
    for (size_t i = 0; i < STEPS; i++)
        memory[i] = (char)(random_below(bytes) == 0);
    double start = seconds_now();
    for (size_t i = 0; i < STEPS; i++)
        if (((volatile char *)memory)[i])
            sink = 0;
    return (seconds_now() - start) / STEPS;
}

static double atomic_add(char *memory, size_t bytes)
{
    double *values = memset(memory, 0, bytes);
    double start = seconds_now();
    for (size_t i = 0; i < STEPS; i++) {
#pragma omp atomic
        values[i % LINE] += 1;
    }
    return (seconds_now() - start) / STEPS;
}

static double parallel_region(char *memory, size_t bytes)
{
    double start = seconds_now();
    for (size_t i = 0; i < bytes; i++) {
#pragma omp parallel
        ((volatile char *)memory)[(size_t)omp_get_thread_num() * 4 * LINE] = 0;
    }
    return (seconds_now() - start) / (double)bytes;
}

/* ---- The caches. A step is a line. ---- */

static void link_lines(char *memory, size_t bytes)
{
    size_t lines = bytes / LINE;
    for (size_t i = 0; i < lines; i++)
        *(char **)(memory + i * LINE) = memory + i * LINE;
    for (size_t i = lines - 1; i > 0; i--) {
        char **own = (char **)(memory + i * LINE);
        char **other = (char **)(memory + (size_t)random_below(i) * LINE);
        char *kept = *own;
        *own = *other;
        *other = kept;
    }
}

static double follow(char *at, size_t steps)
{
    double start = seconds_now();
    for (size_t i = 0; i < steps; i++)
        at = *(char *volatile *)at;
    return (seconds_now() - start) / (double)steps;
}

static double chase(char *memory, size_t bytes)
{
    return follow(memory + (size_t)random_below(bytes / LINE) * LINE, STEPS / 4);
}

static double latency_of(char *memory, size_t bytes)
{
    link_lines(memory, bytes);
    return best_of(chase, memory, bytes);
}

static double read_passes(char *memory, size_t bytes, size_t passes)
{
    enum {
        SUMS = 8
    };
    vector sums[SUMS] = {{0}};
    double start = seconds_now();
    for (size_t pass = 0; pass < passes; pass++)
        for (size_t i = 0; i + SUMS <= bytes / sizeof(vector); i += SUMS)
            for (size_t k = 0; k < SUMS; k++)
                sums[k] += ((volatile vector *)memory)[i + k];
    for (size_t k = 0; k < SUMS; k++)
        sink = sums[k][0];
    return (seconds_now() - start) * LINE / (double)(passes * bytes);
}

static double read_in_order(char *memory, size_t bytes)
{
    return read_passes(memory, bytes, (size_t)STEPS * LINE / bytes + 1);
}

/* The lines are linked in the first third, and reading the rest pushes them out of the second
 * level. A long chase would be so slow that other users push them out of the last level too. */
static double chase_briefly(char *memory, size_t bytes)
{
    read_passes(memory, bytes, 2);
    return follow(memory, bytes / LINE / 16);
}

static double update_in_order(char *memory, size_t bytes)
{
    double start = seconds_now();
    for (size_t i = 0; i < bytes / sizeof(vector); i++)
        ((volatile vector *)memory)[i] = ((volatile vector *)memory)[i] * 0;
    return (seconds_now() - start) * LINE / (double)bytes;
}

static inline __attribute__((always_inline)) double read_rows(char *memory, size_t bytes,
                                                              size_t lines)
{
    static _Thread_local uint32_t rows[STEPS];
    size_t count = STEPS / lines;
    for (size_t i = 0; i < count; i++)
        rows[i] = random_below(bytes / LINE / lines);
    vector sums[ROW_LINES] = {{0}};
    double start = seconds_now();
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < lines; k++)
            sums[k] += *(volatile vector *)(memory + (rows[i] * lines + k) * LINE);
    for (size_t k = 0; k < lines; k++)
        sink = sums[k][0];
    return (seconds_now() - start) / STEPS;
}

static double read_scattered_lines(char *memory, size_t bytes)
{
    return read_rows(memory, bytes, 1);
}

static double read_scattered_rows(char *memory, size_t bytes)
{
    return read_rows(memory, bytes, ROW_LINES);
}

/* Each miss is followed by so many loads and multiplications that need it, that the reorder window
 * decides how many misses overlap. */
static double read_with_work(char *memory, size_t bytes)
{
    enum {
        COUNT = STEPS / 16
    };
    static uint32_t lines[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        lines[i] = random_below(bytes / LINE);
    vector sums[CHAINS] = {{0}};
    double start = seconds_now();
    for (size_t i = 0; i < COUNT; i++) {
        vector far = *(vector *)(memory + (size_t)lines[i] * LINE);
        for (size_t k = 0; k < CHAINS; k++)
            sums[k] += far * ((volatile vector *)memory)[k];
    }
    for (size_t k = 0; k < CHAINS; k++)
        sink = sums[k][0];
    return (seconds_now() - start) / COUNT;
}

/* Bytes a second, when each core has its part of `bytes`. */
static double together(experiment *run, char *memory, size_t bytes)
{
    double rate = 0;
#pragma omp parallel reduction(+ : rate)
    {
        size_t part = bytes / (size_t)omp_get_num_threads() / 4096 * 4096;
        rate = LINE / best_of(run, memory + part * (size_t)omp_get_thread_num(), part);
    }
    return rate;
}

/* Other users of a shared computer push lines out of its last level. This is how long it takes
 * until reading a small array again is halfway to the memory's speed, or 0 if that does not happen.
 */
static double llc_lifetime(char *memory, size_t bytes, double halfway)
{
    for (int step = 0; step < 40; step++) {
        double wait = 1e-4 * pow(1.15, step);
        int slow = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            read_passes(memory, bytes, 2);
            for (double start = seconds_now(); seconds_now() < start + wait;)
                continue;
            slow += read_passes(memory, bytes, 1) > halfway;
        }
        if (2 * slow > TRIALS)
            return wait;
    }
    return 0;
}

static void print_core(char *memory, double cycle, size_t l1)
{
    size_t little = l1 / 2;
    double unpredictable = best_of(branch, memory, 2) - best_of(branch, memory, 1);
    printf("clock = %.4g GHz\n", 1e-9 / cycle);
    printf("launch_time = %.3g ns\n", best_of(parallel_region, memory, 1000) * 1e9);
    printf("float_latency = %.0f cycles\n", best_of(float_latency, memory, little) / cycle);
    printf("float_pipes = %.0f\n", fmax(cycle / best_of(float_interval, memory, little), 1));
    printf("memory_pipes = %.0f\n",
           ceil(cycle / best_of(read_in_order, memory, little) * LINE / VECTOR_BYTES - 0.2));
    printf("load_latency = %.3g cycles\n", latency_of(memory, little) / cycle);
    printf("update_latency = %.3g cycles\n", best_of(update_one_place, memory, little) / cycle);
    printf("mispredict_time = %.3g cycles\n", fmax(2 * unpredictable / cycle, 0));
    printf("atomic_time = %.3g cycles\n", best_of(atomic_add, memory, little) / cycle);
    printf("lanes_f64 = %d\nlanes_f32 = %d\n", LANES, 2 * LANES);
    puts("# Assumed, as in recent server cores\nissue_width = 6\nregisters = 32\n"
         "branch_time = 1 cycles\nconvert_latency = 4 cycles\ndivide_latency = 14 cycles\n"
         "unaligned_load_slots = 2\nlanes_f16 = 0");
}

static void print_caches(char *memory, size_t bytes, double cycle, const size_t sizes[LEVELS])
{
    size_t in_l2 = sizes[1] / 4;
    size_t in_llc = 3 * sizes[1];
    double far = latency_of(memory, bytes);
    printf("line = %d B\nl1 = %zu B\nl2 = %zu B\n", LINE, sizes[0], sizes[1]);
    printf("l2_latency = %.3g cycles\n", latency_of(memory, in_l2) / cycle);
    link_lines(memory, in_llc / 3);
    printf("llc_latency = %.3g cycles\n", best_of(chase_briefly, memory, in_llc) / cycle);
    printf("memory_latency = %.4g ns\n", far * 1e9);
    memset(memory, 0, bytes);
    double from_llc = best_of(read_in_order, memory, in_llc);
    double from_memory = best_of(read_in_order, memory, bytes);
    double lifetime = llc_lifetime(memory, in_llc, (from_llc + from_memory) / 2);
    printf("llc = %zu B\nllc_other_traffic = %.3g GB/s\n", sizes[2],
           lifetime > 0 ? fmax((double)sizes[2] - (double)in_llc, 0) / lifetime / 1e9 : 0);
    double first = best_of(read_scattered_lines, memory, bytes);
    double further =
        (ROW_LINES * best_of(read_scattered_rows, memory, bytes) - first) / (ROW_LINES - 1);
    printf("window = %.0f\n",
           fmin((2 * CHAINS + WORK_OVERHEAD) * far / best_of(read_with_work, memory, bytes), 1024));
    printf("misses = %.3g\nline_misses = %.3g\n", fmax(far / first, 1), fmax(far / further, 1));
    printf("l2_bandwidth = %.4g GB/s\n", LINE / best_of(read_in_order, memory, in_l2) / 1e9);
    printf("core_llc_bandwidth = %.4g GB/s\n", LINE / from_llc / 1e9);
    printf("core_memory_bandwidth = %.4g GB/s\n", LINE / from_memory / 1e9);
    printf("llc_bandwidth = %.4g GB/s\n",
           together(read_in_order, memory, in_llc * (size_t)omp_get_max_threads()) / 1e9);
    double reads = together(read_in_order, memory, bytes);
    double updates = together(update_in_order, memory, bytes);
    /* An update is a read and a write. Where the cores are the limit, writes seem free. */
    double writes = 1 / fmax(1 / updates - 1 / reads, 0.1 / reads);
    printf("read_bandwidth = %.4g GB/s\nwrite_bandwidth = %.4g GB/s\nmemory_peak = %.4g GB/s\n",
           reads / 1e9, writes / 1e9, fmax(reads, writes) / 1e9);
    printf("memory = %ld MiB\n", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20);
}

int main(int argc, char **argv)
{
    if (argc != 1 + LEVELS) {
        fputs("Usage: native_probe L1 L2 L3, the caches' sizes in bytes\n", stderr);
        return EXIT_FAILURE;
    }
    size_t sizes[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        sizes[level] = strtoul(argv[1 + level], NULL, 10);
    size_t bytes = 4 * (sizes[2] + sizes[1] * (size_t)omp_get_max_threads());
    char *memory = huge_alloc(bytes);
    double cycle = best_of(one_cycle, memory, 0);
    int cores = omp_get_max_threads() < 255 ? omp_get_max_threads() : 255;
    printf("# Measured by tests/bench/native/probe.c\n\n[machine]\narchitecture = cpu\n"
           "chip_groups = 1\nchip_cores = %d\ncores = %d\n",
           cores, cores);
    print_core(memory, cycle, sizes[0]);
    print_caches(memory, bytes, cycle, sizes);
    return EXIT_SUCCESS;
}
