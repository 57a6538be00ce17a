/* One mode's MTTKRP on each kind of machine. */
#ifndef MTTKRP_KERNELS_H
#define MTTKRP_KERNELS_H

#include "mttkrp/job.h"

/* Adds to `counts`. */
void run_through_caches(sw_core *host, mode_run *run, sw_grid_counts *counts);
void run_in_scratchpads(sw_core *host, mode_run *run);

/* Of a block on a GPU. */
uint64_t shared_memory_bytes(const job *j);

/* The least size of the stored tensor's array on a manycore machine. */
uint64_t staging_bytes(const sw_machine *m);

/* How a scratchpad is divided. A level has `slots` factor rows. */
typedef struct ldm_layout {
    uint32_t record_bytes, band_rows;
    uint32_t slots[MOST_ORDER];
} ldm_layout;

/* False if it cannot hold a row of each level. */
bool lay_out_ldm(const sw_machine *m, const job *j, uint32_t mode, ldm_layout *layout);

#endif
