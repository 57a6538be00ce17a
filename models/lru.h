/* Up to two nested, fully associative LRU caches of rows, at a constant cost for each touch.
 *
 * Time passes in epochs of equal traffic. A row is stamped with the epoch of its last touch, and a
 * cache holds the latest epochs whose rows fit it. Stamps are kept in a table with several places
 * for each row that fits; a row that loses its place is a conflict miss. */
#ifndef MODELS_LRU_H
#define MODELS_LRU_H

#include <stdint.h>

enum {
    LRU_LEVELS = 2,
    LRU_EPOCHS = 1 << 13 /* a row that is older than this is gone, even if it fits */
};

typedef struct lru_entry {
    uint32_t tag, epoch;
} lru_entry;

typedef struct lru {
    lru_entry *entries;
    uint32_t bits;
    uint32_t now, oldest[LRU_LEVELS];
    int32_t fresh, grain; /* bytes in this epoch, and in a full one */
    int64_t room[LRU_LEVELS], capacity[LRU_LEVELS];
    int32_t *bytes; /* by epoch, as a ring */
} lru;

/* Empties `count` caches, and sizes their tables for rows of at least `row_bytes`. They share one
 * block of memory, which the first one owns. */
void lru_reset(lru *caches, uint32_t count, uint64_t outer_capacity, uint64_t row_bytes);
void lru_resize(lru *cache, uint64_t inner_capacity, uint64_t outer_capacity);
void lru_clear(lru *caches);
void lru_next_epoch(lru *cache);

/* Puts rows through the caches that are never touched again. */
void lru_age(lru *cache, double bytes);

/* Keys that are close together never share a place. */
static inline lru_entry *lru_place(const lru *cache, uint64_t key)
{
    return &cache->entries[(key + (key >> cache->bits) * 0x9E3779B1U) & ((1U << cache->bits) - 1)];
}

/* Returns how many of the two caches lacked the row. */
static inline uint32_t lru_touch(lru *cache, uint64_t key, int32_t bytes)
{
    lru_entry *entry = lru_place(cache, key);
    uint32_t tag = (uint32_t)(key >> cache->bits);
    uint32_t epoch = entry->epoch & -(uint32_t)(entry->tag == tag);
    *entry = (lru_entry){tag, cache->now};
    int32_t inner_miss = epoch < cache->oldest[0];
    int32_t outer_miss = epoch < cache->oldest[1];
    cache->room[0] -= bytes & -inner_miss;
    cache->room[1] -= bytes & -outer_miss;
    /* A miss takes nothing off. It goes to place 0, as its stale epoch could be anywhere. */
    cache->bytes[(epoch & (uint32_t)(outer_miss - 1)) % LRU_EPOCHS] -= bytes & (outer_miss - 1);
    cache->fresh += bytes;
    if (__builtin_expect(cache->fresh >= cache->grain, 0))
        lru_next_epoch(cache);
    return (uint32_t)(inner_miss + outer_miss);
}

#endif
