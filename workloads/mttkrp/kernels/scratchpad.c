/* One mode on workers with scratchpads. A worker takes its part a band of slices at a time, whose
 * sums stay in the scratchpad while the band's records stream by. */
#include "mttkrp/kernels/kernels.h"

#include "mttkrp/kernels/record.h"
#include "mttkrp/sums.h"

typedef struct launch {
    mode_run *run;
    ldm_layout layout;
    uint32_t next_part;
    double cycles_from[MOST_ORDER]; /* of the nodes that a nonzero of this depth begins */
} launch;

/* The factor rows of one level. A cache's line is a row, and a tile is one line of all the rows. */
typedef struct row_store {
    const sw_array *factor;
    sw_buffer buffer;
    uint32_t size, mask, line_bits;
    uint32_t *tags; /* each line's number, from 1 */
    sw_piece *pieces;
    uint32_t used; /* of rows that are fetched one by one */
} row_store;

typedef struct worker {
    sw_core *core;
    const launch *launch;
    const job *job;
    row_store stores[MOST_ORDER];
    sw_buffer record, band;
    const uint32_t *band_rows;
    uint32_t band_count, order;
    double cycles; /* not yet charged */
    sums *sums;
    view decoded;
} worker;

static void charge(worker *w)
{
    sw_compute_cycles(w->core, w->cycles);
    w->cycles = 0;
}

/* The last of the ascending `values` that is at most `wanted`. */
static uint32_t find_among(const uint32_t *values, uint32_t count, uint32_t wanted)
{
    uint32_t low = 0;
    for (uint32_t half = count / 2; half > 0; count -= half, half = count / 2)
        low += values[low + half] <= wanted ? half : 0;
    return low;
}

/* Returns the row's place. A miss blocks. */
static inline uint32_t look_up(worker *w, row_store *s, uint32_t index)
{
    g_assert(s->tags);
    uint32_t line = index >> s->line_bits;
    uint32_t *tag = &s->tags[(index & s->mask) >> s->line_bits];
    if (*tag != line + 1) {
        uint64_t row_bytes = w->job->row_bytes;
        uint32_t first = line << s->line_bits;
        *tag = line + 1;
        charge(w);
        sw_wait(w->core, sw_get(w->core, sw_buffer_from(s->buffer, (first & s->mask) * row_bytes),
                                sw_span(s->factor, first * row_bytes,
                                        MIN(1U << s->line_bits, s->size - first) * row_bytes)));
    }
    return index & s->mask;
}

static inline uint32_t first_fetched_level(const format *f, uint32_t depth)
{
    return MAX(f->first_level[f->tier_of[depth]], 1);
}

static void gather_rows(worker *w, const view *v, uint32_t first, uint32_t end)
{
    uint32_t row_bytes = w->job->row_bytes;
    for (uint32_t n = first; n < end; n++) {
        for (uint32_t level = first_fetched_level(&w->job->format, n > first ? v->depths[n] : 0);
             level < w->order; level++) {
            row_store *s = &w->stores[level];
            g_assert(s->pieces);
            s->pieces[s->used] =
                (sw_piece){(uint64_t)indices_of(&v->list, n)[v->modes[level]] * row_bytes,
                           row_bytes, s->used * row_bytes};
            s->used++;
        }
    }
    sw_token all = {0};
    for (row_store *s = w->stores + 1; s < w->stores + w->order; s++) {
        all = sw_both(w->core, all, sw_gather(w->core, s->buffer, s->factor, s->pieces, s->used));
        s->used = 0;
    }
    sw_wait(w->core, all);
}

static void multiply(worker *w, const view *v, uint32_t first, uint32_t end)
{
    const job *j = w->job;
    uint32_t next_place[MOST_ORDER] = {0};
    for (uint32_t n = first; n < end; n++) {
        const uint32_t *indices = indices_of(&v->list, n);
        uint32_t depth = n > first ? v->depths[n] : 0;
        w->cycles += w->launch->cycles_from[depth];
        if (j->fetch == FETCH_ROWS && !w->sums)
            continue;
        for (uint32_t level = first_fetched_level(&j->format, depth); level < w->order; level++) {
            row_store *s = &w->stores[level];
            size_t place = j->fetch == FETCH_ROWS ? next_place[level]++
                                                  : look_up(w, s, indices[v->modes[level]]);
            if (w->sums)
                w->sums->rows[level] = s->buffer.data + place * j->row_bytes;
        }
        if (!w->sums)
            continue;
        uint32_t next_depth = n + 1 < end ? v->depths[n + 1] : 0;
        sums_add(w->sums, v->list.values[n], next_depth);
        if (next_depth == 0)
            sums_flush(w->sums,
                       w->band.data +
                           (size_t)find_among(w->band_rows, w->band_count, indices[v->modes[0]]) *
                               j->row_bytes,
                       true);
    }
    charge(w);
}

/* As many nonzeros as fit the buffer, and whose rows do if those are fetched one by one. */
static uint32_t end_of_record(const worker *w, const view *v, uint32_t first, uint32_t end,
                              uint32_t *bytes)
{
    const format *f = &w->job->format;
    const ldm_layout *layout = &w->launch->layout;
    /* No level has more nodes than leaves, and none has much less room. */
    for (uint32_t level = 1; w->job->fetch == FETCH_ROWS && level < w->order; level++)
        end = MIN(end, first + layout->slots[level]);
    *bytes = f->bytes_from[0];
    uint32_t n = first + 1;
    for (; n < end && *bytes + f->bytes_from[v->depths[n]] <= layout->record_bytes; n++)
        *bytes += f->bytes_from[v->depths[n]];
    return n;
}

static void stream_records(worker *w, const view *v, uint32_t first, uint32_t end)
{
    mode_run *run = w->launch->run;
    while (first < end) {
        uint32_t bytes = 0;
        uint32_t last = end_of_record(w, v, first, end, &bytes);
        /* Records start on a line, and which one does not matter. So a core reads all of its own
         * from one place, where --verify writes each in turn. */
        uint64_t offset = (uint64_t)sw_core_index(w->core) * w->launch->layout.record_bytes;
        if (w->sums)
            record_write(w->job, v, first, last, run->stored->data + offset);
        sw_wait(w->core, sw_get(w->core, w->record, sw_span(run->stored, offset, bytes)));
        if (w->sums)
            record_read(w->job, w->record.data, bytes, &w->decoded);
        const view *source = w->sums ? &w->decoded : v;
        uint32_t start = w->sums ? 0 : first;
        if (w->job->fetch == FETCH_ROWS)
            gather_rows(w, source, start, start + last - first);
        multiply(w, source, start, start + last - first);
        note_progress(run, last - first);
        first = last;
    }
}

/* The band is stored tile by tile. */
static void stream_tiles(worker *w, uint32_t first, uint32_t end)
{
    view v = w->launch->run->view;
    sort_key keys[MOST_ORDER];
    uint32_t count = 0;
    for (uint32_t level = 1; level < v.list.order; level++)
        if (w->stores[level].size > w->launch->layout.slots[level])
            keys[count++] =
                (sort_key){v.modes[level], w->stores[level].size, w->stores[level].line_bits};
    if (count == 0) {
        stream_records(w, &v, first, end);
        return;
    }
    v.list = nonzeros_sort(nonzeros_part(&v.list, first, end - first, true), false, keys, count);
    find_depths(&v);
    stream_records(w, &v, 0, end - first);
    nonzeros_clear(&v.list);
    g_free(v.depths);
}

/* A first row that an earlier part shares goes to this part's copy. */
static void put_band(worker *w, uint32_t part, bool is_first_shared)
{
    const mode_run *run = w->launch->run;
    uint64_t row_bytes = w->job->row_bytes;
    sw_token all = is_first_shared
                       ? sw_put(w->core, w->band, sw_span(run->copies, part * row_bytes, row_bytes))
                       : (sw_token){0};
    for (uint32_t first = is_first_shared, end = 0, puts = 1; first < w->band_count; first = end) {
        if (++puts % (SW_MAX_TOKENS / 2) == 0)
            sw_wait(w->core, all);
        for (end = first + 1;
             end < w->band_count && w->band_rows[end] == w->band_rows[end - 1] + 1;)
            end++;
        all = sw_both(w->core, all,
                      sw_put(w->core, sw_buffer_from(w->band, first * row_bytes),
                             sw_span(run->output, w->band_rows[first] * row_bytes,
                                     (end - first) * row_bytes)));
    }
    sw_wait(w->core, all);
}

static void run_part(worker *w, uint32_t part)
{
    mode_run *run = w->launch->run;
    const mode_summary *s = run->summary;
    uint32_t first = part_start(&run->partition, part);
    uint32_t end = part_start(&run->partition, part + 1);
    uint32_t end_slice = find_among(s->slice_starts, s->nodes[0], end - 1) + 1;
    run->done[sw_core_index(w->core)] += end - first;
    for (uint32_t slice = find_among(s->slice_starts, s->nodes[0], first); slice < end_slice;
         slice += w->band_count) {
        w->band_rows = s->slice_rows + slice;
        w->band_count = MIN(w->launch->layout.band_rows, end_slice - slice);
        w->cycles += w->band_count * w->job->works.clear.busy_cycles;
        if (w->band.data)
            memset(w->band.data, 0, w->band.bytes);
        uint32_t from = MAX(first, s->slice_starts[slice]);
        uint32_t to = MIN(end, s->slice_starts[slice + w->band_count]);
        if (w->job->fetch == FETCH_TILES)
            stream_tiles(w, from, to);
        else
            stream_records(w, &run->view, from, to);
        put_band(w, part, from > s->slice_starts[slice]);
    }
}

static void reduce_split(worker *w, const split_slice *split)
{
    const mode_run *run = w->launch->run;
    uint64_t row_bytes = w->job->row_bytes;
    sw_region row = sw_span(run->output, split->row * row_bytes, row_bytes);
    sw_buffer more = sw_buffer_from(w->band, row_bytes);
    sw_wait(w->core, sw_get(w->core, w->band, row));
    for (uint32_t part = split->second_part; part < split->second_part + split->later_parts;
         part++) {
        sw_wait(w->core, sw_get(w->core, more, sw_span(run->copies, part * row_bytes, row_bytes)));
        sw_compute_cycles(w->core, w->job->works.add.busy_cycles);
        if (more.data)
            add_row(w->job, w->band.data, more.data);
    }
    sw_wait(w->core, sw_put(w->core, w->band, row));
}

static void worker_init(worker *w, sw_core *core, const launch *l)
{
    const mode_run *run = l->run;
    const job *j = run->job;
    *w = (worker){
        core, l, j, .order = run->view.list.order, .sums = sums_new(core, j), .decoded = run->view};
    w->record = sw_ldm_alloc(core, "record", l->layout.record_bytes);
    w->band = sw_ldm_alloc(core, "output rows", (uint64_t)l->layout.band_rows * j->row_bytes);
    uint64_t tags = 0;
    for (uint32_t level = 1; level < w->order; level++) {
        uint32_t slots = l->layout.slots[level];
        uint32_t bits = slots > 1 ? g_bit_storage(slots - 1) : 0;
        w->stores[level] =
            (row_store){&run->factors[run->view.modes[level]],
                        sw_ldm_alloc(core, "factor rows", (uint64_t)slots * j->row_bytes),
                        j->tensor->dims[run->view.modes[level]],
                        (1U << bits) - 1,
                        j->fetch == FETCH_TILES ? bits : 0,
                        g_new0(uint32_t, slots),
                        g_new(sw_piece, slots),
                        0};
        tags += j->fetch == FETCH_CACHE ? slots : 0;
    }
    sw_ldm_alloc(core, "tags", tags * sizeof(uint32_t));
    uint32_t most = w->sums ? l->layout.record_bytes / (uint32_t)sizeof(uint32_t) : 0;
    w->decoded.list = nonzeros_new(run->view.list.order, most, true);
    w->decoded.depths = g_malloc(most);
}

static void worker_clear(worker *w)
{
    for (uint32_t level = 0; level < MOST_ORDER; level++) {
        g_free(w->stores[level].tags);
        g_free(w->stores[level].pieces);
    }
    nonzeros_clear(&w->decoded.list);
    g_free(w->decoded.depths);
    g_free(w->sums);
}

/* A fetch-and-add in main memory. The clock puts the cores' turns in order. */
static uint32_t take_part(sw_core *core, launch *l)
{
    sw_access(core, SW_GET, sw_span(l->run->stored, 0, sizeof(uint64_t)), sizeof(uint64_t),
              SW_COLD);
    sw_clock(core);
    return l->next_part++;
}

static void kernel(sw_core *core, const void *argument)
{
    launch *l = (launch *)argument;
    const partition *p = &l->run->partition;
    const job *j = l->run->job;
    uint32_t own = sw_core_index(core);
    worker w;
    worker_init(&w, core, l);
    for (uint32_t part = own; part < p->parts;
         part = j->strategy == STRATEGY_DYNAMIC ? take_part(core, l) : p->parts)
        run_part(&w, part);
    if (p->splits->len > 0)
        sw_barrier(core, SW_ALL);
    if (own < p->splits->len)
        reduce_split(&w, &g_array_index(p->splits, split_slice, own));
    worker_clear(&w);
}

void run_in_scratchpads(sw_core *host, mode_run *run)
{
    const job *j = run->job;
    launch l = {run, .next_part = j->cores};
    lay_out_ldm(sw_core_machine(host), j, run->view.modes[0], &l.layout);
    for (uint32_t depth = 0; depth < run->view.list.order; depth++)
        for (uint32_t tier = j->format.tier_of[depth]; tier < j->format.tiers; tier++)
            l.cycles_from[depth] += j->works.tiers[tier].busy_cycles;
    sw_spawn(host, kernel, &l);
    sw_join(host);
}
