#include "models/lru.h"

#include "swsim/memory.h"

#include <glib.h>

enum {
    PLACES_PER_ROW = 8,
    EPOCHS_IN_INNER = 16,
    MOST_BITS = 24,
    STAGGER = 48
};

void lru_reset(lru *caches, uint32_t count, uint64_t outer_capacity, uint64_t row_bytes)
{
    lru_clear(caches);
    uint32_t bits =
        MIN(g_bit_storage(PLACES_PER_ROW * MAX(outer_capacity / row_bytes, 1) - 1), MOST_BITS);
    lru_entry *entries = sw_large_alloc((size_t)count << bits, sizeof(lru_entry));
    /* The rings are staggered, so that their live parts do not evict each other in this computer.
     */
    size_t pitch = LRU_EPOCHS + STAGGER;
    int32_t *bytes = sw_large_alloc(count * pitch, sizeof(int32_t));
    /* An empty place has epoch 0, which no cache holds. */
    for (size_t i = 0; i < count; i++)
        caches[i] = (lru){entries + (i << bits), bits, .now = 1, .oldest = {1, 1},
                          .bytes = bytes + i * pitch};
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

void lru_clear(lru *caches)
{
    g_free(caches->entries);
    g_free(caches->bytes);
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

void lru_age(lru *cache, double bytes)
{
    int32_t more = (int32_t)MIN(bytes, MIN((double)cache->capacity[1], G_MAXINT32 / 2));
    cache->room[0] -= more;
    cache->room[1] -= more;
    if ((cache->fresh += more) >= cache->grain)
        lru_next_epoch(cache);
}
