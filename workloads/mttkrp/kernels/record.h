/* A run of nonzeros as it is stored, for --verify. A record begins all its nodes afresh, and each
 * node comes before its children. */
#ifndef MTTKRP_RECORD_H
#define MTTKRP_RECORD_H

#include "mttkrp/job.h"

void record_write(const job *j, const view *from, uint32_t first, uint32_t end, unsigned char *out);

/* Fills in a view that has room for all that the record may hold. */
void record_read(const job *j, const unsigned char *in, uint32_t bytes, view *to);

#endif
