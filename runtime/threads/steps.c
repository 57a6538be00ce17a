/* Lists of steps, and their checks. */
#include "runtime/threads/grid.h"

#include <inttypes.h>

/* A row's writer is its block, from 1, with this bit if it has only added atomically. */
#define ONLY_ATOMIC 0x80000000U

static void point_at_words(step_list *steps, size_t used)
{
    steps->block.next = steps->words + used;
    steps->block.end = steps->words + steps->room - SW_MAX_TOUCHES;
}

void *launch_alloc(const grid_run *run, size_t bytes)
{
    void *block = g_malloc0(bytes);
    g_ptr_array_add(run->state->blocks, block);
    return block;
}

void *steps_new(grid_run *run, sw_core *core, size_t bytes, size_t room)
{
    step_list *steps = g_malloc0(bytes);
    *steps = (step_list){{.forms = run->grid->forms, .core = core},
                         run,
                         .words = g_new(uint32_t, room),
                         .room = room,
                         .warp_starts = launch_alloc(run, (run->grid->warps + 2) * sizeof(size_t))};
    g_ptr_array_add(run->state->step_lists, steps);
    return steps;
}

void steps_free(void *steps)
{
    g_free(((step_list *)steps)->words);
    g_free(steps);
}

void sw_make_room(sw_block *block)
{
    step_list *steps = (step_list *)block;
    size_t used = (size_t)(block->next - steps->words);
    if (steps->drain) {
        steps_check(steps);
        steps->drain(steps);
        used = 0;
    } else {
        steps->words = g_renew(uint32_t, steps->words, steps->room *= 2);
    }
    point_at_words(steps, used);
}

void sw_next_warp(sw_block *block)
{
    step_list *steps = (step_list *)block;
    if (steps->warp_count >= steps->run->grid->warps)
        core_fail(block->core, STATUS_PROGRAM_FAULT,
                  "called sw_next_warp in a block of only %u warps", steps->run->grid->warps);
    steps->warp_starts[steps->warp_count++] = (size_t)(block->next - steps->words);
}

void steps_write(step_list *steps, uint64_t index)
{
    steps->index = index;
    steps->warp_count = 1;
    point_at_words(steps, 0);
    steps->run->grid->code(&steps->block, index, steps->run->grid->context);
    steps->warp_starts[steps->warp_count] = (size_t)(steps->block.next - steps->words);
    steps->block.core->operations++;
    steps_check(steps);
}

static void check_touch(const step_list *steps, table *t, const sw_touch *touch, uint32_t row)
{
    if (row >= t->rows)
        core_fail(steps->block.core, STATUS_PROGRAM_FAULT,
                  "touched row %u of `%s`, which has %" PRIu64, row, touch->array->name, t->rows);
    if (touch->use == SW_READ)
        return;
    if (!t->writers)
        t->writers = g_new0(uint32_t, t->rows);
    uint32_t own = (uint32_t)(steps->index % (ONLY_ATOMIC - 1)) + 1;
    uint32_t atomic = touch->use == SW_ATOMIC ? ONLY_ATOMIC : 0;
    uint32_t *writer = &t->writers[row];
    if (*writer == 0)
        *writer = own | atomic;
    else if ((*writer & ~ONLY_ATOMIC) == own)
        *writer &= own | atomic;
    else if (*writer & atomic)
        *writer = ONLY_ATOMIC; /* several blocks, none of which may now write plainly */
    else
        core_fail(steps->block.core, STATUS_PROGRAM_FAULT,
                  "has a race: block %" PRIu64 " and another both write row %u of `%s`\n"
                  "add to it atomically, or give each block a copy",
                  steps->index, row, touch->array->name);
}

void steps_check(const step_list *steps)
{
    if (!sw_verifying(steps->block.core))
        return;
    for (const uint32_t *word = steps->words; word < steps->block.next;) {
        uint32_t form = *word++;
        for (uint32_t i = 0; i < steps->block.forms[form].touch_count; i++)
            check_touch(steps, steps->run->forms[form].touches[i].table,
                        &steps->block.forms[form].touches[i], *word++);
    }
}
