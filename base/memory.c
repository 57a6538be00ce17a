#include "swsim/memory.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    PAGE = 1 << 12,
    HUGE_PAGE = 1 << 21
};

void *sw_large_alloc(size_t count, size_t size)
{
    char *block = g_malloc0_n(MAX(count, 1), size);
    size_t before = (uintptr_t)block % PAGE;
    if (count * size >= HUGE_PAGE)
        madvise(block - before, before + count * size, MADV_HUGEPAGE);
    return block;
}
