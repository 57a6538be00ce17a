/* Measures DMA on a real Sunway and prints a table for `swsim calibrate` and `swsim validate`.
 * Usage: microbenchmark [MODEL], where MODEL is the preset to start from. */
#include "trial.h"

#include <athread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#ifndef ARRAY_BYTES
#define ARRAY_BYTES (256L << 20)
#endif
enum {
    LINE = 128,
    REPEATS = 5,
    MOST_ROUNDS = 2000
};

extern void SLAVE_FUN(run_trial)(const trial *shared);

static const char *model = "sw26010";
static char *arrays[2];

static double now(void)
{
    struct timeval time;
    gettimeofday(&time, NULL);
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static double best_time(trial *t)
{
    double best = 0;
    for (int i = 0; i < REPEATS; i++) {
        double start = now();
        athread_spawn(run_trial, t);
        athread_join();
        double time = now() - start;
        best = i == 0 || time < best ? time : best;
    }
    return best;
}

/* The time includes the launch, as swsim's does. */
static void measure(const char *op, int cores, int bytes, int block, int gap, int offset)
{
    /* In pairs, so that each role gets both offsets. */
    static int rows;
    int is_judged = rows++ / 2 % 2 == 0;
    long rounds = ARRAY_BYTES / cores / ((long)bytes / block * (block + gap));
    trial t = {strcmp(op, "put") != 0 ? arrays[0] + offset : NULL,
               strcmp(op, "get") != 0 ? arrays[1] + offset : NULL,
               cores,
               (int)(rounds < MOST_ROUNDS ? rounds : MOST_ROUNDS),
               bytes,
               block,
               gap};
    printf("%s,%d,dma,%s,%d,%d,%d,%d,split,%d,%.6f,%s,microbenchmark\n", model, cores, op, bytes,
           block, gap, offset, t.rounds, best_time(&t), is_judged ? "judge" : "calibrate");
}

static void measure_all(const char *op)
{
    static const int core_counts[] = {1, 8, 16, 32, 64};
    for (int i = 0; i < 5; i++)
        for (int bytes = LINE; bytes <= LARGEST_REQUEST; bytes *= 8)
            measure(op, core_counts[i], bytes, bytes, 0, 0);
    /* Short and long strided requests, with whole and with partial lines. */
    for (int block = 32; block <= 512; block *= 2)
        for (int rows = 3; rows <= 48; rows *= 4)
            for (int offset = 0; offset <= 8; offset += 8)
                measure(op, 64, rows * block, block, 1024 + LINE - block % LINE, offset);
}

int main(int argc, char **argv)
{
    model = argc > 1 ? argv[1] : model;
    char *memory = malloc(2 * ARRAY_BYTES + 4L * LINE);
    if (!memory) {
        fputs("out of memory: raise bsub's -share_size\n", stderr);
        return EXIT_FAILURE;
    }
    memset(memory, 1, 2 * ARRAY_BYTES + 4L * LINE);
    arrays[0] = memory + LINE - (uintptr_t)memory % LINE;
    arrays[1] = arrays[0] + ARRAY_BYTES + LINE;
    athread_init();
    puts("machine.model,machine.cores,workload.kind,workload.op,workload.bytes,workload.block,"
         "workload.gap,workload.offset,workload.layout,workload.rounds,time_s,role,source");
    measure_all("get");
    measure_all("put");
    measure_all("copy");
    athread_halt();
    free(memory);
    return EXIT_SUCCESS;
}
