/* The peer of the speed benchmark: a get-compute-put loop as the fastest plain SimGrid program.
 * SimGrid only orders 64 actors, which sleep until busy-until times. A tile takes two sleeps, as
 * the compute is folded into the wait for the get. Usage: plain_simgrid PLATFORM TILES_PER_CORE */
#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CORES = 64
};

/* About what a 4x8 tile of a 5-point stencil costs. */
static const double get_time = 45e-9, put_time = 150e-9, latency = 350e-9, compute_time = 1e-6;

static long tiles_per_core;
static double memory_free_at;

static void transfer(double duration, double afterwards)
{
    double now = simgrid_get_clock();
    memory_free_at = fmax(memory_free_at, now) + duration;
    sg_actor_sleep_for(memory_free_at + afterwards - now);
}

static void core(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    for (long tile = 0; tile < tiles_per_core; tile++) {
        transfer(get_time, latency + compute_time);
        transfer(put_time, latency);
    }
}

int main(int argc, char **argv)
{
    simgrid_init(&argc, argv);
    if (argc != 3)
        return EXIT_FAILURE;
    simgrid_load_platform(argv[1]);
    tiles_per_core = strtol(argv[2], NULL, 10);
    for (int i = 0; i < CORES; i++)
        sg_actor_create("core", sg_host_by_name("group"), core, 0, NULL);
    simgrid_run();
    printf("%g\n", simgrid_get_clock());
    return EXIT_SUCCESS;
}
