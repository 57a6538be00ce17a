/* A task graph as a file gives it. */
#ifndef CODELET_TASK_FILE_H
#define CODELET_TASK_FILE_H

#include "swsim/swsim.h"

#include <glib.h>

typedef struct file_edge {
    uint32_t from, to;
    double bytes;
} file_edge;

typedef struct task_file {
    GArray *weights;
    GArray *edges;    /* distinct, in order of `to` */
    GPtrArray *names; /* empty if the tasks go by their numbers */
    uint32_t unsized; /* nodes without a size, where others have one */
    bool lacks_sizes; /* so each weight is 1 */
} task_file;

/* DOT or STG, by its content. NULL, with the plan refused, if it is neither. */
const task_file *task_file_read(sw_plan *plan, const char *path);

bool read_dot(sw_plan *plan, const char *path, GString *text, task_file *out);

/* `first` is the line with the number of tasks. */
bool read_stg(sw_reader *reader, char *first, task_file *out);

#endif
