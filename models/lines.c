#include "models/lines.h"

static uint64_t units_touched(uint64_t start, uint64_t end, uint64_t unit)
{
    int shift = __builtin_ctzll(unit);
    return ((end - 1) >> shift) - (start >> shift) + 1;
}

static void add_partial(line_count *count, uint64_t start, uint64_t end, uint64_t burst,
                        uint64_t times)
{
    count->partial += times;
    count->partial_bursts += times * units_touched(start, end, burst);
}

/* Adds `times` blocks that start `start` bytes into a line. */
static void add_blocks(line_count *count, uint64_t start, uint64_t block, uint64_t line,
                       uint64_t burst, uint64_t times)
{
    uint64_t end = start + block;
    uint64_t tail = end & (line - 1);
    count->lines += times * units_touched(start, end, line);
    if (end < line) {
        add_partial(count, start, end, burst, times);
        return;
    }
    if (start > 0)
        add_partial(count, start, line, burst, times);
    if (tail > 0)
        add_partial(count, 0, tail, burst, times);
}

line_count count_lines(strided request, uint64_t line, uint64_t burst, uint64_t banks)
{
    /* The blocks' offsets within a line repeat with this period. */
    int period_shift = __builtin_ctzll(line) - __builtin_ctzll(request.pitch | line);
    uint64_t period = (uint64_t)1 << period_shift;
    line_count count = {0};
    for (uint64_t row = 0; row < period && row < request.rows; row++) {
        uint64_t start = (request.address + row * request.pitch) & (line - 1);
        uint64_t times = (request.rows - row + period - 1) >> period_shift;
        add_blocks(&count, start, request.block, line, burst, times);
        uint64_t lines_on =
            units_touched(start + request.block - 1, start + request.pitch + 1, line) - 1;
        if (lines_on % banks == 0)
            count.conflicts += (request.rows - row + period - 2) >> period_shift;
    }
    return count;
}
