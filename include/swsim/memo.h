/* Results that the points of one command share, such as a fit that does not depend on the tile.
 * Nothing outlasts the command. A key must name all that its result depends on. */
#ifndef SWSIM_MEMO_H
#define SWSIM_MEMO_H

#include "swsim/workload.h"

/* What a point remembered under this key, aligned for any type, or NULL. */
const void *sw_recall(const char *key);

/* Keeps a copy of plain data, unless the 64 MiB for that are full. */
void sw_remember(const char *key, const void *data, size_t bytes);

/* For the key of a result that depends on the machine. */
sw_text sw_machine_digest(const sw_plan *plan);

#endif
