/* Messages between the hosts of groups. A message sets out when it is sent, whether or not its
 * receive has been posted, and both tokens complete when it arrives. */
#include "runtime/group.h"
#include "runtime/real_data.h"
#include "runtime/watch.h"

#include <inttypes.h>

typedef enum side {
    SENDER,
    RECEIVER
} side;

struct message {
    core_group *group[2]; /* by side */
    uint8_t slot[2];
    side opened_by;
    uint32_t tag;
    uint64_t bytes;
    sim_time arrival;
    bool receiver_waits;
    uint32_t holds; /* the delivery, the receive and the copying of real data */
    void *payload;
};

void message_free(void *pointer)
{
    message *item = pointer;
    g_free(item->payload);
    g_free(item);
}

static void release(message *item)
{
    if (--item->holds == 0)
        g_hash_table_remove(item->group[SENDER]->simulation->messages, item);
}

/* Matching needs only each side's program order, so it need not wait for simulated time. */
static message *match(sw_core *host, side own, core_group *from, core_group *to, uint32_t tag,
                      uint64_t bytes)
{
    for (GList *link = to->unmatched.head; link; link = link->next) {
        message *item = link->data;
        if (item->opened_by == own || item->group[SENDER] != from || item->tag != tag)
            continue;
        if (item->bytes != bytes)
            core_fail(host, STATUS_PROGRAM_FAULT,
                      "has %" PRIu64 " B for the message with tag %u from group %u to group %u, "
                      "but the other side has %" PRIu64 " B",
                      bytes, tag, from->index, to->index, item->bytes);
        g_queue_delete_link(&to->unmatched, link);
        return item;
    }
    message *item = g_new(message, 1);
    *item = (message){.group = {from, to},
                      .opened_by = own,
                      .tag = tag,
                      .bytes = bytes,
                      .arrival = SIM_NEVER,
                      .holds = sw_verifying(host) ? 3 : 2};
    g_hash_table_add(from->simulation->messages, item);
    g_queue_push_tail(&to->unmatched, item);
    return item;
}

static void complete_receive(sw_core *host, const deferred_move *move)
{
    core_catch_up(host);
    if (move->message->bytes > 0)
        memcpy(move->local, move->message->payload, move->message->bytes);
    release(move->message);
}

static sw_token post(sw_core *host, side own, uint32_t peer, uint32_t tag, const sw_region *region)
{
    const char *function = own == SENDER ? "sw_send" : "sw_receive";
    core_require_host(host, function);
    core_group *group = host->group;
    if (peer >= sw_core_machine(host)->groups || peer == group->index)
        core_fail(host, STATUS_PROGRAM_FAULT, "called %s with group %u, which is not another group",
                  function, peer);
    if (region->rows != 1 || region->planes != 1)
        core_fail(host, STATUS_PROGRAM_FAULT,
                  "called %s on a region with gaps\npack it first, and pass an sw_span", function);
    check_region(host, region, function);
    if (sw_messages_are_free(host))
        return (sw_token){0};

    core_group *other = group->simulation->groups[peer];
    message *item = own == SENDER ? match(host, own, group, other, tag, region->block)
                                  : match(host, own, other, group, tag, region->block);
    sw_token token = core_new_token(host, ACTIVITY_NETWORK);
    item->slot[own] = (uint8_t)token.id;
    if (sw_verifying(host)) {
        unsigned char *data = region->array->data + region->offset;
        if (own == SENDER) {
            item->payload = g_memdup2(data, item->bytes);
            guard_source(host, token, data, item->bytes);
        } else {
            memset(data, 0xFF, item->bytes);
            host->moves[item->slot[own]] =
                (deferred_move){.complete = complete_receive, .local = data, .message = item};
        }
    }
    NOTE_CALL(host, own == SENDER ? SW_VERB_SEND : SW_VERB_RECEIVE,
              array_number(host, region->array), region->offset, region->block, peer, tag,
              item->slot[own]);
    group->message_count++;
    host->operations++;
    core_act(host, own == SENDER ? ACTION_SEND : ACTION_RECEIVE, token)->pointer = item;
    core_push(host);
    return token;
}

sw_token sw_send(sw_core *host, uint32_t to_group, uint32_t tag, sw_region region)
{
    return post(host, SENDER, to_group, tag, &region);
}

sw_token sw_receive(sw_core *host, uint32_t from_group, uint32_t tag, sw_region region)
{
    return post(host, RECEIVER, from_group, tag, &region);
}

bool sw_messages_are_free(const sw_core *core)
{
    return core->group->simulation->mode != RUN_PARALLEL;
}

bool send_action(sim_core *sim, const sim_op *op)
{
    message *item = op->pointer;
    uint32_t from = item->group[SENDER]->index;
    uint32_t to = item->group[RECEIVER]->index;
    sim_network *network = item->group[SENDER]->simulation->network;
    core_depend((sw_core *)sim, op, to, item->tag);
    sim_network_expect(network, from);
    sim_network_post(network, from, to, item->bytes, sim->clock, item);
    return true;
}

bool receive_action(sim_core *sim, const sim_op *op)
{
    message *item = op->pointer;
    core_group *group = item->group[RECEIVER];
    if (item->arrival == SIM_NEVER) {
        core_depend((sw_core *)sim, op, item->group[SENDER]->index, item->tag);
        sim_network_expect(group->simulation->network, group->index);
        item->receiver_waits = true;
    } else {
        sim->ready[op->slot] = item->arrival;
    }
    release(item);
    return true;
}

static void resolve(const message *item, side which)
{
    core_group *group = item->group[which];
    sim_network_fulfil(group->simulation->network, group->index);
    sim_resolve(&group->kernel, &group->host->sim, item->slot[which], item->arrival);
}

void message_arrived(void *pointer, sim_time arrival)
{
    message *item = pointer;
    item->arrival = sim_earlier(arrival, SIM_TIME_LIMIT);
    resolve(item, SENDER);
    if (item->receiver_waits)
        resolve(item, RECEIVER);
    release(item);
}
