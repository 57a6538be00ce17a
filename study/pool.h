/* Simulates points in child processes. SimGrid starts only once in a process, and a plugin that
 * crashes then takes only its own point with it. */
#ifndef STUDY_POOL_H
#define STUDY_POOL_H

#include "study/point.h"

typedef struct pool pool;

/* Called in the parent as each point ends, in any order. */
typedef void pool_callback(void *context, size_t tag, const point *p, const outcome *out);

/* 0 jobs means one for each local core. */
pool *pool_new(uint32_t jobs, run_options options, pool_callback *finished, void *context);

/* Takes the point over. Waits for a free job first. */
void pool_submit(pool *workers, point *p, size_t tag);
/* Waits for the points that are still running, and frees the pool. */
void pool_finish(pool *workers);

/* Simulates one point and waits for it. Free with g_free. */
outcome *simulate_apart(const point *p, run_options options);

#endif
