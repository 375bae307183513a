#include "kv/range/roster.h"

#include <string.h>

#include "base/random.h"
#include "runtime/event.h"
#include "runtime/message.h"
#include "runtime/peer_address.h"

typedef struct Entry {
    const char *address;
    uint64_t version;
} Entry;

struct Roster {
    Runtime *runtime;
    Arena *arena; /* addresses change so seldom that the old ones stay */
    LIST(Entry) entries;
    const char *own_address; /* NULL unless it is claimed */
};

Roster *roster_create(Runtime *runtime, Arena *arena)
{
    Roster *roster = NEW(arena, Roster);
    *roster = (Roster){runtime, .arena = arena};
    roster_include(roster, runtime_node(runtime));
    return roster;
}

uint32_t roster_node_count(const Roster *roster)
{
    return (uint32_t)roster->entries.count;
}

static Entry *entry_of(const Roster *roster, NodeId node)
{
    ASSERT(node >= 1 && node <= roster->entries.count);
    return &roster->entries.items[node - 1];
}

const char *roster_address(const Roster *roster, NodeId node)
{
    return entry_of(roster, node)->address;
}

uint64_t roster_stamp(const Roster *roster)
{
    uint64_t stamp = 0;
    for (NodeId node = 1; node <= roster->entries.count; node++) {
        const Entry *entry = entry_of(roster, node);
        if (entry->version > 0)
            stamp = bytes_hash(bytes_of_text(entry->address),
                               random_mix(random_mix(stamp, node), entry->version));
    }
    return stamp;
}

bool roster_include(Roster *roster, NodeId node)
{
    ASSERT(node <= MOST_CLUSTER_NODES);
    bool is_new = node > roster->entries.count;
    while (roster->entries.count < node)
        APPEND(roster->arena, &roster->entries, {.address = ""});
    return is_new;
}

static void set_address(Roster *roster, NodeId node, const char *address, uint64_t version)
{
    Entry *entry = entry_of(roster, node);
    *entry = (Entry){arena_format(roster->arena, "%s", address), version};
    EVENT(roster->runtime, "address-learned", NUMBER_FIELD("peer", node),
          TEXT_FIELD("address", entry->address));
    if (node != runtime_node(roster->runtime))
        runtime_learn_address(roster->runtime, node, entry->address);
}

/* ROSTER-4 */
static bool insist_on_own_address(Roster *roster)
{
    NodeId self = runtime_node(roster->runtime);
    const Entry *entry = entry_of(roster, self);
    if (!roster->own_address || strcmp(entry->address, roster->own_address) == 0)
        return false;
    set_address(roster, self, roster->own_address, entry->version + 1);
    return true;
}

/* A node that has lost its disk may use a version twice, and any one order settles that. */
static bool is_newer(const RosterEntry *offered, const Entry *known)
{
    return offered->version != known->version ? offered->version > known->version
                                              : strcmp(offered->address, known->address) > 0;
}

bool roster_merge(Roster *roster, const RosterImage *other)
{
    bool has_changed = roster_include(roster, (NodeId)other->n_nodes);
    for (NodeId node = 1; node <= other->n_nodes; node++) {
        const RosterEntry *offered = other->nodes[node - 1];
        if (is_newer(offered, entry_of(roster, node))) {
            set_address(roster, node, offered->address, offered->version);
            has_changed = true;
        }
    }
    return insist_on_own_address(roster) || has_changed;
}

bool roster_claim_address(Roster *roster, const char *address)
{
    roster->own_address = arena_format(roster->arena, "%s", address);
    return insist_on_own_address(roster);
}

RosterImage *roster_image_of(const Roster *roster, Arena *arena)
{
    RosterImage *list = NEW_MESSAGE(arena, roster_image);
    EACH(entry, roster->entries) {
        RosterEntry *copy = NEW_MESSAGE(arena, roster_entry);
        copy->address = arena_format(arena, "%s", entry->address);
        copy->version = entry->version;
        MESSAGE_APPEND(arena, list, nodes, copy);
    }
    return list;
}
