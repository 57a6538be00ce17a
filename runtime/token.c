/* Waiting for tokens. */
#include "runtime/core.h"
#include "runtime/watch.h"

/* Writes the wait and frees the slot. Any later use of the slot comes after that wait. */
static inline void retire(sw_core *core, uint8_t index)
{
    if (core->tail->wait_slot != SIM_ALWAYS_READY || core->tail->busy != 0)
        core_push(core);
    token_slot *slot = &core->slots[index];
    core->tail->wait_slot = index;
    core->tail->wait_account = slot->account;
    slot->id += SIM_SLOTS;
    slot->in_use = false;
    slot->next_free = core->first_free;
    core->first_free = index;
}

static __attribute__((noinline)) void wait_and_move(sw_core *core, uint8_t index)
{
    while (index != 0) {
        uint8_t partner = core->slots[index].partner;
        core->slots[index].partner = 0;
        retire(core, index);
        if (core->watch)
            note_wait(core, index);
        if (core->moves && core->moves[index].complete) {
            core->moves[index].complete(core, &core->moves[index]);
            core->moves[index].complete = NULL;
        }
        index = partner;
    }
}

static inline bool is_outstanding(const sw_core *core, sw_token token)
{
    return core->slots[(uint8_t)token.id].id == token.id;
}

void sw_wait(sw_core *core, sw_token token)
{
    uint8_t index = (uint8_t)token.id;
    if (!is_outstanding(core, token))
        return;
    if (UNLIKELY(core->slots[index].partner || core->moves || core->watch))
        wait_and_move(core, index);
    else
        retire(core, index);
}

sw_token sw_both(sw_core *core, sw_token a, sw_token b)
{
    if (!is_outstanding(core, a))
        return b;
    if (!is_outstanding(core, b) || a.id == b.id)
        return a;
    token_slot *last = &core->slots[(uint8_t)a.id];
    while (last->partner)
        last = &core->slots[last->partner];
    last->partner = (uint8_t)b.id;
    /* A new serial number, so that only `a` can reach the slot. */
    core->slots[last->partner].id += SIM_SLOTS;
    return a;
}

void core_abandon_tokens(sw_core *core)
{
    for (uint32_t index = 1; index < SIM_SLOTS; index++) {
        if (!core->slots[index].in_use)
            continue;
        if (core->moves)
            core_fail(
                core, STATUS_PROGRAM_FAULT,
                "ends with an operation that it never waited for\npass every token to sw_wait");
        core->slots[index].partner = 0;
        wait_and_move(core, (uint8_t)index);
    }
}
