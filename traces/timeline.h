/* Writes slices as trace events that Perfetto opens: a process for each group, and for each core a
 * thread for its compute, one for its gets and one for its puts. */
#ifndef TRACES_TIMELINE_H
#define TRACES_TIMELINE_H

#include "runtime/observer.h"
#include "traces/packed_file.h"

typedef struct timeline timeline;

timeline *timeline_begin(packed_file *file, const char *worker);
void timeline_add(timeline *t, const slice *s);
void timeline_link(timeline *t, const slice *before, const slice *after);

/* Frees the timeline. The file is still to be finished. */
void timeline_end(timeline *t);

#endif
