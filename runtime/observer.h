/* The one way to watch a simulation. Watching does not change the time. */
#ifndef RUNTIME_OBSERVER_H
#define RUNTIME_OBSERVER_H

#include "swsim/stream.h"

#include <stdint.h>

enum {
    OBSERVED_HOST = -1
};

typedef struct observed_core {
    uint32_t group;
    int32_t index; /* OBSERVED_HOST, or a worker's */
} observed_core;

typedef enum slice_kind {
    SLICE_COMPUTE,
    SLICE_ACCESS,
    SLICE_GET,
    SLICE_PUT,
    SLICE_CODELET, /* from when a core turns to it until it is done */
    SLICE_KINDS
} slice_kind;

/* In seconds. A core's transfers in one direction do not overlap: each starts when it is issued or
 * when the one before it ends, whichever is later. */
typedef struct slice {
    observed_core core;
    slice_kind kind;
    double start, end;
    const char *name; /* of a codelet, during the call */
} slice;

/* A call of the plugin interface, with the numbers of swsim/stream.h. */
typedef struct observed_call {
    observed_core core;
    sw_verb verb;
    double real;
    uint64_t numbers[SW_MOST_STREAM_NUMBERS]; /* a real's place is unused */
} observed_call;

/* A callback may be NULL, but on_slice needs on_dependence. */
typedef struct observer {
    void (*on_slice)(void *context, const slice *done);        /* roughly in order of time */
    void (*on_call)(void *context, const observed_call *call); /* in each core's own order */
    void (*on_dependence)(void *context, const slice *before, const slice *after);
    void *context;
} observer;

#endif
