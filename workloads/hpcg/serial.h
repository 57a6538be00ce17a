/* The time of the steps as the reference's serial loops on the host, over CSR in the natural
 * order. */
#ifndef HPCG_SERIAL_H
#define HPCG_SERIAL_H

#include "common/reuse.h"
#include "hpcg/job.h"

typedef struct serial {
    sw_core *host;
    const job *job;
    sw_array data; /* stands for whatever a step streams */
    bool is_tallied[GRID_LEVELS][LEVEL_MATRICES];
    reuse_tally gathers[GRID_LEVELS][LEVEL_MATRICES];
} serial;

void serial_init(serial *s, sw_core *host, const job *j);
performer serial_perform;

#endif
