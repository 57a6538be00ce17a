/* The arithmetic of --verify, as each format groups it. */
#ifndef MTTKRP_SUMS_H
#define MTTKRP_SUMS_H

#include "mttkrp/job.h"

typedef struct sums {
    const job *job;
    const unsigned char *rows[MOST_ORDER]; /* the current factor row of each level */
    double open[]; /* a row for each level: the sum under its current node */
} sums;

/* NULL unless the run verifies. */
sums *sums_new(const sw_core *core, const job *j);

/* Adds a nonzero, and ends the nodes below the slice that the next one, of `next_depth`, leaves. */
void sums_add(sums *s, double value, uint32_t next_depth);

/* Moves the slice's sum to a row. */
void sums_flush(sums *s, unsigned char *row, bool adds);

void add_row(const job *j, unsigned char *to, const unsigned char *from);

/* The factors of the test, and the output with only its empty rows zeroed. */
void fill_factor(const job *j, uint32_t mode, const sw_array *factor);
void fill_output(const mode_run *run);

/* Compares the output with a plain loop over the tensor, and returns its Frobenius norm. */
double check_output(sw_core *host, const mode_run *run);

#endif
