#include "sim/coroutine.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum {
    STACK_BYTES = 1 << 20,
    GUARD_BYTES = 1 << 16,
    STAGGER_BYTES = 320,
    STAGGERS = 64
};

/* makecontext only makes the first entry. Switches use the compiler's bare setjmp, since
 * swapcontext makes a system call for the signal mask each time. */
typedef void *jump_buffer[5];

struct sim_coroutine {
    jump_buffer inside, outside;
    bool started;
    void (*body)(void *argument);
    void *argument;
    char *mapping;
    size_t stack_bytes;
};

/* makecontext cannot pass a pointer portably. */
static sim_coroutine *starting;

static void enter(void)
{
    starting->body(starting->argument);
}

sim_coroutine *sim_coroutine_new(void (*body)(void *argument), void *argument)
{
    /* Stacks that all end on a page boundary would fight over the same cache sets. */
    static size_t created;
    size_t stagger = created++ % STAGGERS * STAGGER_BYTES;
    sim_coroutine *coroutine = g_new(sim_coroutine, 1);
    *coroutine =
        (sim_coroutine){.body = body, .argument = argument, .stack_bytes = STACK_BYTES - stagger};
    return coroutine;
}

void sim_coroutine_free(sim_coroutine *coroutine)
{
    if (coroutine->mapping) {
#ifdef __SANITIZE_ADDRESS__
        /* The frames of a coroutine that never returns stay poisoned. */
        ASAN_UNPOISON_MEMORY_REGION(coroutine->mapping, GUARD_BYTES + STACK_BYTES);
#endif
        munmap(coroutine->mapping, GUARD_BYTES + STACK_BYTES);
    }
    g_free(coroutine);
}

static void start(sim_coroutine *coroutine)
{
    coroutine->mapping = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (coroutine->mapping == MAP_FAILED || mprotect(coroutine->mapping, GUARD_BYTES, PROT_NONE))
        g_error("cannot map a stack: %s", g_strerror(errno));
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = coroutine->mapping + GUARD_BYTES;
    context.uc_stack.ss_size = coroutine->stack_bytes;
    makecontext(&context, enter, 0);
    coroutine->started = true;
    starting = coroutine;
    setcontext(&context);
}

/* The compiler requires its longjmp to be in another function than the setjmp. */
static __attribute__((noinline, no_sanitize_address)) void jump(jump_buffer target)
{
    __builtin_longjmp(target, 1);
}

void sim_resume(sim_coroutine *coroutine)
{
    if (__builtin_setjmp(coroutine->outside))
        return;
    if (coroutine->started)
        jump(coroutine->inside);
    else
        start(coroutine);
}

void sim_yield(sim_coroutine *coroutine)
{
    if (!__builtin_setjmp(coroutine->inside))
        jump(coroutine->outside);
}
