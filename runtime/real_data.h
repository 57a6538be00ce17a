/* The real bytes of --verify. They move in order of simulated time, and only when waited for. */
#ifndef RUNTIME_REAL_DATA_H
#define RUNTIME_REAL_DATA_H

#include "runtime/core.h"

/* Call these before the operation is written. The wait for `token` fails if the source has changed
 * by then. */
void defer_transfer(sw_core *core, sw_token token, sw_direction direction, const sw_buffer *buffer,
                    const sw_region *region);
void defer_gather(sw_core *core, sw_token token, unsigned char *local, unsigned char *remote,
                  const sw_piece *pieces, size_t count);
void guard_source(sw_core *core, sw_token token, unsigned char *data, uint64_t bytes);

/* Between a packed buffer and the region that starts at `remote`. */
void copy_region(sw_direction direction, unsigned char *local, unsigned char *remote,
                 const sw_region *region);

#endif
