#include "trial.h"

#include <slave.h>

static __thread_local char buffer[LARGEST_REQUEST] __attribute__((aligned(128)));
static __thread_local volatile unsigned long reply;

void run_trial(const trial *shared);

void run_trial(const trial *shared)
{
    trial t = *shared;
    long id = athread_get_id(-1);
    long footprint = (long)t.bytes / t.block * (t.block + t.gap);
    for (long round = 0; id < t.cores && round < t.rounds; round++) {
        long at = (id * t.rounds + round) * footprint;
        if (t.source) {
            reply = 0;
            athread_get(PE_MODE, t.source + at, buffer, t.bytes, (void *)&reply, 0, t.gap, t.block);
            while (reply != 1)
                continue;
        }
        if (t.target) {
            reply = 0;
            athread_put(PE_MODE, buffer, t.target + at, t.bytes, (void *)&reply, t.gap, t.block);
            while (reply != 1)
                continue;
        }
    }
}
