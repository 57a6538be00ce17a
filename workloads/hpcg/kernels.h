/* The steps on the workers. */
#ifndef HPCG_KERNELS_H
#define HPCG_KERNELS_H

#include "hpcg/job.h"

/* In main memory. Vectors are in their level's order. */
typedef struct arrays {
    sw_array records[GRID_LEVELS][LEVEL_MATRICES];
    sw_array vectors[VECTORS];
    sw_array partial_sums;
} arrays;

/* A product, a restriction, a prolongation or a sweep. The times are those of its graph. */
sw_graph_times run_sparse_step(sw_core *host, const job *j, const arrays *a, const step *s);

/* Returns a dot product's value when verifying. */
double run_vector_step(sw_core *host, const job *j, const arrays *a, const step *s);

#endif
