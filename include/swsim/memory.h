/* Room for a plugin's large tables. */
#ifndef SWSIM_MEMORY_H
#define SWSIM_MEMORY_H

#include <stddef.h>

/* Like calloc, but it never fails, and asks for huge pages: filling a large table otherwise spends
 * most of its time in page faults. Release it with free. */
void *sw_large_alloc(size_t count, size_t size);

/* Like realloc, in the same way. What it adds is not zeroed. */
void *sw_large_realloc(void *block, size_t count, size_t size);

#endif
