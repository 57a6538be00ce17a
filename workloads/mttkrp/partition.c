/* Cuts a mode's nonzeros into the parts that cores or blocks take. */
#include "mttkrp/job.h"

static void cut_at(partition *p, uint64_t nonzero)
{
    uint32_t start = (uint32_t)nonzero;
    if (start > part_start(p, p->starts->len - 1))
        g_array_append_val(p->starts, start);
}

static void cut_by_fibres(mode_run *run)
{
    uint32_t leaf = run->view.list.order - 1;
    uint32_t fibres = run->summary->nodes[leaf - 1];
    uint32_t n = 0;
    for (uint64_t part = 1, seen = 0; part < run->job->cores; part++) {
        for (uint64_t wanted = sw_part_start(fibres, run->job->cores, part); seen < wanted;)
            seen += run->view.depths[++n] < leaf;
        cut_at(&run->partition, n);
    }
}

static void cut_by_slices(mode_run *run)
{
    const job *j = run->job;
    partition *p = &run->partition;
    const uint32_t *starts = run->summary->slice_starts;
    for (uint32_t slice = 0; slice < run->summary->nodes[0]; slice++) {
        uint32_t size = starts[slice + 1] - starts[slice];
        uint64_t pieces = j->warps > 0 ? sw_divide_up(size, j->chunk) : 1;
        for (uint64_t piece = 1; piece < pieces; piece++)
            cut_at(p, starts[slice] + sw_part_start(size, pieces, piece));
        if (j->strategy != STRATEGY_DYNAMIC ||
            starts[slice + 1] - part_start(p, p->starts->len - 1) >= j->chunk)
            cut_at(p, starts[slice + 1]);
    }
}

static void find_splits(mode_run *run)
{
    partition *p = &run->partition;
    for (uint32_t part = 1; part < p->parts; part++) {
        uint32_t start = part_start(p, part);
        if (run->view.depths[start] == 0)
            continue;
        uint32_t row = indices_of(&run->view.list, start)[run->view.modes[0]];
        if (p->splits->len == 0 ||
            g_array_index(p->splits, split_slice, p->splits->len - 1).row != row)
            g_array_append_vals(p->splits, &(split_slice){row, part, 0}, 1);
        g_array_index(p->splits, split_slice, p->splits->len - 1).later_parts++;
    }
}

void partition_init(mode_run *run)
{
    const job *j = run->job;
    partition *p = &run->partition;
    uint32_t count = run->view.list.count;
    *p = (partition){g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                     g_array_new(FALSE, FALSE, sizeof(split_slice)), 0};
    g_array_set_size(p->starts, 1);
    switch (j->strategy) {
    case STRATEGY_STATIC:
        for (uint32_t part = 1; part < j->cores; part++)
            cut_at(
                p,
                run->summary->slice_starts[sw_part_start(run->summary->nodes[0], j->cores, part)]);
        break;
    case STRATEGY_BALANCED:
        for (uint32_t part = 1; part < j->cores; part++)
            cut_at(p, sw_part_start(count, j->cores, part));
        break;
    case STRATEGY_FIBRES:
        cut_by_fibres(run);
        break;
    case STRATEGY_ATOMIC:
        for (uint64_t n = j->chunk; n < count; n += j->chunk)
            cut_at(p, n);
        break;
    default:
        cut_by_slices(run);
    }
    cut_at(p, count);
    p->parts = p->starts->len - 1;
    if (!run->is_scattered)
        find_splits(run);
}

void partition_clear(partition *p)
{
    g_array_unref(p->starts);
    g_array_unref(p->splits);
}
