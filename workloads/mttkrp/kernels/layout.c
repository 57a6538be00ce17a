/* Divides a scratchpad between the tensor's records, the output's rows and the factors' rows. */
#include "mttkrp/kernels/kernels.h"

/* The records and the output each get one part in so many. Tiles are reused over the output's rows,
 * so there those get more. */
enum {
    RECORD_SHARE = 8,
    BAND_SHARE = 8,
    TILED_BAND_SHARE = 3,
    TAG_BYTES = sizeof(uint32_t)
};

static uint32_t record_room(const sw_machine *m)
{
    return (uint32_t)(m->ldm_bytes / RECORD_SHARE / m->line_bytes * m->line_bytes);
}

uint64_t staging_bytes(const sw_machine *m)
{
    return (uint64_t)m->cores * record_room(m);
}

bool lay_out_ldm(const sw_machine *m, const job *j, uint32_t mode, ldm_layout *layout)
{
    const sparse_tensor *t = j->tensor;
    uint64_t band = m->ldm_bytes / (j->fetch == FETCH_TILES ? TILED_BAND_SHARE : BAND_SHARE);
    /* The reduction needs two rows. */
    *layout = (ldm_layout){
        record_room(m), (uint32_t)MAX(MIN(band / j->row_bytes, t->dims[mode]), 2), {0}};
    uint64_t used = sw_ldm_footprint(m, layout->record_bytes) +
                    (uint64_t)layout->band_rows * j->row_bytes +
                    sw_ldm_footprint(m, 1); /* the tags' padding */
    if (used > m->ldm_bytes || layout->record_bytes < j->format.bytes_from[0])
        return false;
    uint64_t rows =
        (m->ldm_bytes - used) / (j->row_bytes + (j->fetch == FETCH_CACHE ? TAG_BYTES : 0));
    /* The short modes come first, and leave to the others what they cannot use. */
    for (uint32_t place = 0, level = 1; place < t->list.order; place++) {
        if (t->modes[place] == mode)
            continue;
        uint32_t size = t->dims[t->modes[place]];
        uint64_t share = rows / (t->list.order - level);
        if (share == 0)
            return false;
        if (j->fetch != FETCH_ROWS)
            share = size <= share ? size : 1U << (g_bit_storage(share) - 1);
        rows -= layout->slots[level++] = (uint32_t)share;
    }
    return true;
}
