/* A recorded stream in memory: for each core, its verbs and their numbers, packed. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "swsim/stream.h"
#include "swsim/swsim.h"

enum {
    SCRIPT_CHUNK = 1 << 14,
    LONGEST_PACKED_CALL = 1 + 10 * SW_MOST_STREAM_NUMBERS
};

typedef struct chunk {
    struct chunk *next;
    size_t used;
    unsigned char bytes[SCRIPT_CHUNK];
} chunk;

typedef struct script {
    chunk *first, *last;
    uint64_t launches;                 /* spawns of a host, or returns of a worker */
    uint64_t arrays;                   /* of a host */
    uint64_t gathered, longest_gather; /* consecutive `gather` lines */
} script;

typedef struct recorded {
    uint64_t groups, cores;
    double flops; /* negative if there are none */
    sw_precision precision;
    uint64_t calls;
    script *scripts; /* each group's workers, then its host */
} recorded;

typedef struct call {
    sw_verb verb;
    uint64_t numbers[SW_MOST_STREAM_NUMBERS]; /* a real as its bits */
} call;

static inline script *script_of(const recorded *r, uint64_t group, uint64_t core)
{
    return &r->scripts[group * (r->cores + 1) + core];
}

/* NULL, with the plan refused, if the file is not a whole stream. */
const recorded *read_stream(sw_plan *plan, const char *path);

#endif
