/* A program on the machine: its tiles, its loops and where its tables are. */
#ifndef TENSOR_JOB_H
#define TENSOR_JOB_H

#include "tensor/code/lower.h"
#include "tensor/code/schedule.h"
#include "tensor/kernel/layout.h"

/* A zero leaves the choice to the model. */
typedef struct job_settings {
    sw_extents tile;
    uint64_t buffers, unroll;
    bool simd, by_gld;
} job_settings;

typedef struct job {
    const sw_machine *machine;
    const problem *problem;
    const broadcast *broadcast;
    const program *program;
    job_settings settings; /* without zeros */
    layout layout;
    row_cost cost;
    double estimate;     /* cycles, by the analytic model; infinite if the LDM is too small */
    uint64_t most_tiles; /* of a group, in a rehearsal; 0 for all */
    /* For --verify. */
    double bound;
    value_block *scratch;
} job;

/* job.c */
job job_plan(sw_plan *plan, const problem *p, const broadcast *b, const program *built,
             job_settings wanted);
job job_plan_serial(sw_plan *plan, const problem *p, const broadcast *b, const program *built);
void job_propose(sw_plan *plan, const job *planned, job_settings wanted);
uint64_t job_ldm_bytes(const job *j);
double job_tensor_bytes(const job *j);

/* The simulated cycles. A very long run is cut short, and scaled up. */
double job_rehearse(sw_plan *plan, const job *j);

/* addresses.c */

/* The bytes from one index to the next along each axis of a box of a tensor, 0 where it is
 * broadcast. Rows are padded to the DMA's granule. Returns the bytes of the box. */
uint64_t job_pitches(const job *j, uint32_t tensor, const uint64_t *extent, uint64_t *pitch);

static inline uint64_t offset_of(const layout *l, const uint64_t *pitch, const uint64_t *index)
{
    uint64_t offset = 0;
    for (uint32_t axis = 0; axis < l->shape.rank; axis++)
        offset += pitch[axis] * index[axis];
    return offset;
}

/* A tile of a tensor, as blocks that repeat at several levels, the outermost first. The last level
 * is the rows of one request. */
typedef struct blocks {
    uint64_t bytes;
    uint32_t levels;
    uint64_t count[SW_MAX_RANK], pitch[SW_MAX_RANK];
} blocks;

void job_blocks(const job *j, uint32_t tensor, const uint64_t *array_pitch, const uint64_t *extent,
                blocks *out);

/* A group's tiles, and the part of each tensor that they touch. */
typedef struct share {
    const job *job;
    uint64_t first, end;
    sw_array arrays[MOST_TENSORS], tables;
    uint64_t start[MOST_TENSORS]; /* of each array, within its tensor */
    uint64_t pitch[MOST_TENSORS][SW_MAX_RANK];
} share;

void share_allocate(sw_core *host, const job *j, uint32_t group, uint32_t groups, share *out);

/* kernel.c */
void job_run(sw_core *host, const job *j);
void job_run_serial(sw_core *host, const job *j);

/* verify.c */
void fill_inputs(const share *s);
void compute_tile(const job *j, const tile_box *tile, const sw_buffer *buffers,
                  const unsigned char *tables);
void check_result(sw_core *host, const share *s);

#endif
