/* What the programs that time this computer share. */
#ifndef NATIVE_TIMING_H
#define NATIVE_TIMING_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef double vector __attribute__((vector_size(VECTOR_BYTES)));

enum {
    LANES = VECTOR_BYTES / sizeof(double),
    HUGE_PAGE = 1 << 21,
    STAGGER = 4096 * 3 + 128 * 5
};

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Zeroed, and in huge pages, as swsim models no TLB. Arrays start at different places in a page, so
 * that those which are walked together do not share the caches' sets. They are never freed. */
static inline void *huge_alloc(size_t bytes)
{
    static size_t count;
    size_t offset = count++ * STAGGER % (HUGE_PAGE / 2);
    bytes = ((bytes + offset) / HUGE_PAGE + 1) * HUGE_PAGE;
    char *block =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        abort();
    block += -(uintptr_t)block % HUGE_PAGE;
    madvise(block, bytes, MADV_HUGEPAGE);
    return (char *)memset(block, 0, bytes) + offset;
}

#endif
