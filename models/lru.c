#include "models/lru.h"

#include "swsim/memory.h"

#include <glib.h>

enum {
    PLACES_PER_ROW = 8,
    EPOCHS_IN_INNER = 16,
    MOST_BITS = 24
};

void lru_reset(lru *cache, uint64_t outer_capacity, uint64_t row_bytes)
{
    lru_clear(cache);
    uint32_t bits =
        MIN(g_bit_storage(PLACES_PER_ROW * (outer_capacity / row_bytes + 1)), MOST_BITS);
    /* An empty place has epoch 0, which no cache holds. */
    *cache = (lru){sw_large_alloc((size_t)1 << bits, sizeof(lru_entry)), bits, .now = 1,
                   .oldest = {1, 1}, .bytes = g_new0(int32_t, LRU_EPOCHS)};
}

void lru_resize(lru *cache, uint64_t inner_capacity, uint64_t outer_capacity)
{
    int64_t capacity[LRU_LEVELS] = {(int64_t)inner_capacity,
                                    (int64_t)MAX(inner_capacity, outer_capacity)};
    for (int level = 0; level < LRU_LEVELS; level++) {
        cache->room[level] += capacity[level] - cache->capacity[level];
        cache->capacity[level] = capacity[level];
    }
    cache->grain =
        (int32_t)MAX(capacity[0] / EPOCHS_IN_INNER, capacity[1] / (LRU_EPOCHS / EPOCHS_IN_INNER));
}

void lru_clear(lru *cache)
{
    g_free(cache->entries);
    g_free(cache->bytes);
}

void lru_next_epoch(lru *cache)
{
    /* Touching a row again within an epoch has taken its bytes off once more. */
    cache->bytes[cache->now++ % LRU_EPOCHS] += cache->fresh;
    cache->fresh = 0;
    for (int level = 0; level < LRU_LEVELS; level++) {
        uint32_t *oldest = &cache->oldest[level];
        while (*oldest < cache->now &&
               (cache->room[level] < 0 || cache->now - *oldest >= LRU_EPOCHS))
            cache->room[level] += cache->bytes[(*oldest)++ % LRU_EPOCHS];
    }
    cache->bytes[cache->now % LRU_EPOCHS] = 0;
}
