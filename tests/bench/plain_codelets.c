/* The peer of the codelet benchmark: critical-path list scheduling of a wavefront, as the fastest
 * plain SimGrid program. The scheduler is only a busy-until time, so a task takes one sleep unless
 * its actor has to wait for work. It prints the makespan.
 * Usage: plain_codelets PLATFORM SIDE TASK_TIME FLAG_TIME COMPLETION_TIME DISPATCH_TIME */
#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/semaphore.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CORES = 64,
    NO_TASK = -1
};

typedef struct task {
    double priority;
    int waiting, successor_count, successors[2];
} task;

typedef struct worker {
    sg_sem_t doorbell;
    int task;
    double start;
} worker;

static task *tasks;
static int *ready, ready_count, unfinished;
static worker workers[CORES], *idle[CORES];
static int idle_count;
static double task_time, flag_time, completion_time, dispatch_time, host_free_at, makespan;

static int goes_first(int a, int b)
{
    return tasks[a].priority != tasks[b].priority ? tasks[a].priority > tasks[b].priority : a < b;
}

static void push_ready(int t)
{
    size_t hole = (size_t)++ready_count;
    for (; hole > 1 && goes_first(t, ready[hole / 2]); hole /= 2)
        ready[hole] = ready[hole / 2];
    ready[hole] = t;
}

static int pop_ready(void)
{
    int first = ready[1];
    int last = ready[ready_count--];
    int hole = 1;
    for (int child = 2; child <= ready_count; hole = child, child *= 2) {
        child += child < ready_count && goes_first(ready[child + 1], ready[child]);
        if (goes_first(last, ready[child]))
            break;
        ready[hole] = ready[child];
    }
    ready[hole] = last;
    return first;
}

static void complete(worker *self)
{
    makespan = simgrid_get_clock();
    host_free_at = fmax(host_free_at, makespan + flag_time) + completion_time;
    const task *done = &tasks[self->task];
    for (int i = 0; i < done->successor_count; i++)
        if (--tasks[done->successors[i]].waiting == 0)
            push_ready(done->successors[i]);
    self->task = NO_TASK;
    idle[idle_count++] = self;
    unfinished--;
    /* Releasing a semaphore lets other actors run, so everything is handed out first. */
    worker *woken[CORES];
    int count = 0;
    while (idle_count > 0 && (ready_count > 0 || unfinished == 0)) {
        worker *next = idle[--idle_count];
        next->task = unfinished > 0 ? pop_ready() : NO_TASK;
        next->start = host_free_at += dispatch_time;
        if (next != self)
            woken[count++] = next;
    }
    while (count > 0)
        sg_sem_release(woken[--count]->doorbell);
}

static void work(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    worker *self = sg_actor_self_get_data();
    while (unfinished > 0) {
        if (self->task == NO_TASK) {
            sg_sem_acquire(self->doorbell);
            continue;
        }
        sg_actor_sleep_for(self->start + task_time - simgrid_get_clock());
        complete(self);
    }
}

static void build_wavefront(int side)
{
    unfinished = side * side;
    tasks = calloc((size_t)unfinished, sizeof *tasks);
    ready = calloc((size_t)unfinished + 1, sizeof *ready);
    for (int t = unfinished; t-- > 0;) {
        task *own = &tasks[t];
        if (t % side + 1 < side)
            own->successors[own->successor_count++] = t + 1;
        if (t / side + 1 < side)
            own->successors[own->successor_count++] = t + side;
        for (int i = 0; i < own->successor_count; i++) {
            tasks[own->successors[i]].waiting++;
            own->priority = fmax(own->priority, tasks[own->successors[i]].priority);
        }
        own->priority += task_time;
    }
}

int main(int argc, char **argv)
{
    simgrid_init(&argc, argv);
    if (argc != 7)
        return EXIT_FAILURE;
    simgrid_load_platform(argv[1]);
    task_time = strtod(argv[3], NULL);
    flag_time = strtod(argv[4], NULL);
    completion_time = strtod(argv[5], NULL);
    host_free_at = dispatch_time = strtod(argv[6], NULL);
    build_wavefront((int)strtol(argv[2], NULL, 10));
    for (int i = 0; i < CORES; i++) {
        workers[i] = (worker){sg_sem_init(0), i == 0 ? 0 : NO_TASK, host_free_at};
        if (i > 0)
            idle[idle_count++] = &workers[i];
        sg_actor_t actor = sg_actor_init("worker", sg_host_by_name("group"));
        sg_actor_set_data(actor, &workers[i]);
        sg_actor_start(actor, work, 0, NULL);
    }
    simgrid_run();
    printf("%.17g\n", makespan);
    return EXIT_SUCCESS;
}
