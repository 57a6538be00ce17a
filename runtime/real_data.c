#include "runtime/real_data.h"

void copy_region(sw_direction direction, unsigned char *local, unsigned char *remote,
                 const sw_region *region)
{
    for (uint64_t plane = 0; plane < region->planes; plane++) {
        for (uint64_t row = 0; row < region->rows; row++, local += region->block) {
            unsigned char *at = remote + plane * region->plane_pitch + row * region->row_pitch;
            memcpy(direction == SW_GET ? local : at, direction == SW_GET ? at : local,
                   region->block);
        }
    }
}

static uint64_t mix_in(uint64_t hash, const unsigned char *bytes, uint64_t count)
{
    for (uint64_t word = 0; count >= sizeof word; count -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash << 7 | hash >> 57) * 5 + word;
    }
    while (count-- > 0)
        hash = hash * 257 + *bytes++;
    return hash;
}

static uint64_t fingerprint_of(const deferred_move *move, sw_direction direction)
{
    const sw_region *r = &move->region;
    if (direction == SW_PUT)
        return mix_in(0, move->local, r->block * r->rows * r->planes);
    uint64_t hash = 0;
    for (uint64_t plane = 0; plane < r->planes; plane++)
        for (uint64_t row = 0; row < r->rows; row++)
            hash =
                mix_in(hash, move->remote + plane * r->plane_pitch + row * r->row_pitch, r->block);
    return hash;
}

static void check_buffer(sw_core *core, const deferred_move *move)
{
    if (fingerprint_of(move, SW_PUT) != move->fingerprint)
        core_fail(core, STATUS_PROGRAM_FAULT,
                  "changed a buffer while it was being sent\nwait for the put or the send first");
}

static void complete_put(sw_core *core, const deferred_move *move)
{
    check_buffer(core, move);
    core_take_turn(core);
    copy_region(SW_PUT, move->local, move->remote, &move->region);
}

static void check_source(sw_core *core, const deferred_move *move, uint64_t fingerprint)
{
    if (fingerprint != move->fingerprint)
        core_fail(core, STATUS_PROGRAM_FAULT,
                  "had a get under way while its source was written\n"
                  "start the get after the writer's sw_wait and a barrier");
}

static void complete_get(sw_core *core, const deferred_move *move)
{
    core_take_turn(core);
    check_source(core, move, fingerprint_of(move, SW_GET));
    copy_region(SW_GET, move->local, move->remote, &move->region);
}

static uint64_t fingerprint_of_pieces(const unsigned char *remote, const sw_piece *pieces,
                                      size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = mix_in(hash, remote + pieces[i].offset, pieces[i].bytes);
    return hash;
}

static void complete_gather(sw_core *core, const deferred_move *move)
{
    core_take_turn(core);
    const sw_piece *pieces = g_bytes_get_data(move->delivered, NULL);
    size_t count = g_bytes_get_size(move->delivered) / sizeof *pieces;
    check_source(core, move, fingerprint_of_pieces(move->remote, pieces, count));
    for (size_t i = 0; i < count; i++)
        memcpy(move->local + pieces[i].place, move->remote + pieces[i].offset, pieces[i].bytes);
    g_clear_pointer(&core->moves[move - core->moves].delivered, g_bytes_unref);
}

void defer_gather(sw_core *core, sw_token token, unsigned char *local, unsigned char *remote,
                  const sw_piece *pieces, size_t count)
{
    core_take_turn(core);
    core->moves[(uint8_t)token.id] =
        (deferred_move){.complete = complete_gather,
                        .local = local,
                        .remote = remote,
                        .fingerprint = fingerprint_of_pieces(remote, pieces, count),
                        .delivered = g_bytes_new(pieces, count * sizeof *pieces)};
}

void defer_transfer(sw_core *core, sw_token token, sw_direction direction, const sw_buffer *buffer,
                    const sw_region *region)
{
    if (direction == SW_GET) {
        core_take_turn(core);
        memset(buffer->data, 0xFF, region->block * region->rows * region->planes);
    }
    deferred_move *move = &core->moves[(uint8_t)token.id];
    *move = (deferred_move){.complete = direction == SW_GET ? complete_get : complete_put,
                            .local = buffer->data,
                            .remote = region->array->data + region->offset,
                            .region = *region};
    move->fingerprint = fingerprint_of(move, direction);
}

void guard_source(sw_core *core, sw_token token, unsigned char *data, uint64_t bytes)
{
    deferred_move *move = &core->moves[(uint8_t)token.id];
    *move =
        (deferred_move){.complete = check_buffer, .local = data, .region = sw_span(NULL, 0, bytes)};
    move->fingerprint = fingerprint_of(move, SW_PUT);
}
