#include "kv/range/admission.h"

#include <string.h>

#include "kv/range/replica.h"
#include "runtime/event.h"

#define NODES_KEY COUNTER_PREFIX "nodes"

/* Stores `wanted`, unless it is empty or the register no longer holds `*held`; and reads that. */
static Error *exchange(Router *router, Arena *arena, Bytes wanted, Bytes *held)
{
    RangeRequest *request =
        request_for_key(arena, RANGE_OPERATION__RANGE_EXCHANGE, bytes_of_text(NODES_KEY));
    request->rows[0]->value = bytes_to_field(wanted);
    request->rows[0]->is_absent = false;
    request->expected = bytes_to_field(*held);
    RangeResponse *response = NULL;
    TRY(router_ask(router, arena, request, &response));
    *held = kv_row_value(response->findings->rows[0]);
    return NULL;
}

/* Until the register is first written, every node's roster has just the founders. */
static RosterImage *registered_nodes(const Ranges *ranges, Arena *arena, Bytes held)
{
    RosterImage *list = held.size > 0 ? message_unpack(arena, &roster_image__descriptor, held)
                                      : roster_image_of(ranges->roster, arena);
    ASSERT(list);
    return list;
}

/* 0 if there is none. */
static NodeId node_with_token(const RosterImage *list, Bytes token)
{
    for (NodeId node = 1; node <= list->n_nodes; node++) {
        if (bytes_equal(bytes_of_field(list->nodes[node - 1]->token), token))
            return node;
    }
    return 0;
}

static Bytes packed_with(Arena *arena, const RosterImage *list, RosterEntry *entry)
{
    RosterImage *longer = NEW_MESSAGE(arena, roster_image);
    for (size_t i = 0; i < list->n_nodes; i++)
        MESSAGE_APPEND(arena, longer, nodes, list->nodes[i]);
    MESSAGE_APPEND(arena, longer, nodes, entry);
    return message_pack(arena, &longer->base);
}

/* ROSTER-1. The first guess is that the register is empty, and a wrong guess reads it. */
static Error *register_node(Ranges *ranges, Arena *arena, RosterEntry *entry, NodeId *node)
{
    Bytes held = {0};
    for (;;) {
        RosterImage *list = registered_nodes(ranges, arena, held);
        *node = node_with_token(list, bytes_of_field(entry->token));
        if (*node) {
            liveness_learn_nodes(ranges->liveness, list);
            return NULL;
        }
        bool is_full = list->n_nodes >= MOST_CLUSTER_NODES;
        if (is_full && held.size > 0)
            return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                             "a cluster has at most %d nodes", MOST_CLUSTER_NODES);
        Bytes wanted = is_full ? message_pack(arena, &list->base) : packed_with(arena, list, entry);
        TRY(exchange(ranges->router, arena, wanted, &held));
    }
}

Error *ranges_admit(Ranges *ranges, Arena *arena, Bytes token, const char *address,
                    Admission *admission)
{
    if (token.size == 0 || token.size > MOST_TOKEN_BYTES)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the token of a new node must have from 1 to %d bytes", MOST_TOKEN_BYTES);
    if (address[0] == '\0' || strlen(address) > MOST_ADDRESS_BYTES)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the address of a new node must have from 1 to %d bytes",
                         MOST_ADDRESS_BYTES);
    RosterEntry entry = ROSTER_ENTRY__INIT;
    entry.address = arena_format(arena, "%s", address);
    entry.version = 1;
    entry.token = bytes_to_field(token);
    TRY(register_node(ranges, arena, &entry, &admission->node));

    /* ROSTER-5: a restart must not make this node forget whom it has let in. */
    while (ranges->stored_roster_changes < ranges->roster_changes)
        condition_wait(ranges->runtime, &ranges->roster_stored, "the roster to be stored");
    admission->roster = message_pack(arena, &roster_image_of(ranges->roster, arena)->base);
    EVENT(ranges->runtime, "node-admitted", NUMBER_FIELD("peer", admission->node));
    return NULL;
}

Error *ranges_read_roster(Ranges *ranges, Arena *arena)
{
    Bytes held = {0};
    TRY(exchange(ranges->router, arena, (Bytes){0}, &held));
    liveness_learn_nodes(ranges->liveness, registered_nodes(ranges, arena, held));
    return NULL;
}
