#include "kv/range/testimony.h"

#include "kv/range/membership.h"
#include "kv/range/proposal.h"
#include "runtime/event.h"

enum {
    VOTERS_TEXT_BYTES = MOST_RANGE_VOTERS * sizeof "255" + 1
};

#define RANGE_FIELD(replica) NUMBER_FIELD("range", (replica)->range_id)

static const char *const operation_names[] = {
    [RANGE_OPERATION__RANGE_GET] = "get",
    [RANGE_OPERATION__RANGE_SCAN] = "scan",
    [RANGE_OPERATION__RANGE_VALIDATE] = "validate",
    [RANGE_OPERATION__RANGE_FIND_INTENTS] = "find-intents",
    [RANGE_OPERATION__RANGE_PUT] = "put",
    [RANGE_OPERATION__RANGE_INSERT] = "insert",
    [RANGE_OPERATION__RANGE_RESOLVE] = "resolve",
    [RANGE_OPERATION__RANGE_DECIDE] = "decide",
    [RANGE_OPERATION__RANGE_INCREMENT] = "increment",
    [RANGE_OPERATION__RANGE_PUBLISH] = "publish",
    [RANGE_OPERATION__RANGE_SEAL] = "seal",
    [RANGE_OPERATION__RANGE_FORGET] = "forget",
    [RANGE_OPERATION__RANGE_COLLECT] = "collect",
    [RANGE_OPERATION__RANGE_EXCHANGE] = "exchange",
    [RANGE_OPERATION__RANGE_TIMESTAMP] = "timestamp",
    [RANGE_OPERATION__RANGE_REVERT] = "revert",
};

static const char *operation_of(const RangeCommand *command)
{
    if (!command)
        return "open";
    if (command->write)
        return operation_names[command->write->operation];
    return command->split_off ? "split" : command->absorbed ? "absorb" : "change";
}

/* Their nodes, as in "1,2,4". */
static const char *format_voters(const Replica *replica, char text[VOTERS_TEXT_BYTES])
{
    const RaftMembers *members = raft_members(replica->raft);
    char *start = &text[VOTERS_TEXT_BYTES - 1];
    *start = '\0';
    ASSERT(members->n_voters <= MOST_RANGE_VOTERS);
    for (size_t i = members->n_voters; i-- > 0; *--start = ',') {
        for (NodeId rest = member_node(members->voters[i]); rest > 0; rest /= 10)
            *--start = (char)('0' + rest % 10);
    }
    return start + 1;
}

static void testify_vote(const Replica *replica, RaftVote vote)
{
    if (vote.candidate)
        EVENT(replica->ranges->runtime, "vote-stored", RANGE_FIELD(replica),
              NUMBER_FIELD("term", vote.term), NUMBER_FIELD("for", member_node(vote.candidate)));
}

/* One event speaks for a run of entries of one term. */
static bool ends_its_term(RaftEntryList entries, size_t position)
{
    return position + 1 == entries.count ||
           entries.items[position + 1]->term != entries.items[position]->term;
}

static void testify_entries(const Replica *replica, RaftEntryList entries)
{
    size_t first = 0;
    for (size_t i = 0; i < entries.count; i++) {
        const RaftEntry *entry = entries.items[i];
        if (!ends_its_term(entries, i))
            continue;
        EVENT(replica->ranges->runtime, "entries-stored", RANGE_FIELD(replica),
              NUMBER_FIELD("first", entries.items[first]->index),
              NUMBER_FIELD("last", entry->index), NUMBER_FIELD("term", entry->term));
        first = i + 1;
    }
}

void testify_loaded(const Replica *replica, const RaftSetup *setup)
{
    EVENT(replica->ranges->runtime, "replica-loaded", RANGE_FIELD(replica),
          NUMBER_FIELD("member", replica->id), NUMBER_FIELD("index", setup->base.index),
          NUMBER_FIELD("term", setup->base.term),
          NUMBER_FIELD("last", setup->base.index + setup->entries.count));
    testify_entries(replica, setup->entries);
    testify_vote(replica, setup->vote);
}

void testify_stored(const Replica *replica, const RaftWork *work)
{
    if (work->vote)
        testify_vote(replica, *work->vote);
    testify_entries(replica, work->entries);
}

/* The answer to a heartbeat mostly says nothing new. */
static void testify_acknowledged(Replica *replica, const RaftMessage *reply)
{
    if (reply->term == replica->acknowledged.term && reply->index <= replica->acknowledged.index)
        return;
    replica->acknowledged = (RaftPosition){reply->index, reply->term};
    EVENT(replica->ranges->runtime, "entries-acknowledged", RANGE_FIELD(replica),
          NUMBER_FIELD("index", reply->index), NUMBER_FIELD("term", reply->term));
}

void testify_sent(Replica *replica, RaftMessageList messages)
{
    EACH(item, messages) {
        const RaftMessage *message = *item;
        if (message->kind == RAFT_MESSAGE__KIND__APPEND_REPLY && !message->is_refused)
            testify_acknowledged(replica, message);
        if (message->kind == RAFT_MESSAGE__KIND__VOTE_REPLY && !message->is_refused)
            EVENT(replica->ranges->runtime, "vote-granted", RANGE_FIELD(replica),
                  NUMBER_FIELD("term", message->term),
                  NUMBER_FIELD("for", member_node(message->to)));
    }
}

void testify_elected(const Replica *replica)
{
    char voters[VOTERS_TEXT_BYTES];
    EVENT(replica->ranges->runtime, "leader-elected", RANGE_FIELD(replica),
          NUMBER_FIELD("term", raft_term(replica->raft)),
          NUMBER_FIELD("index", raft_last_index(replica->raft)),
          TEXT_FIELD("voters", format_voters(replica, voters)),
          TEXT_FIELD("by", raft_was_handed_over(replica->raft) ? "transfer" : "election"));
}

void testify_committed(const Replica *replica, uint64_t old_index)
{
    char voters[VOTERS_TEXT_BYTES];
    if (raft_is_leader(replica->raft) && raft_commit_index(replica->raft) > old_index)
        EVENT(replica->ranges->runtime, "entries-committed", RANGE_FIELD(replica),
              NUMBER_FIELD("index", raft_commit_index(replica->raft)),
              NUMBER_FIELD("term", raft_term(replica->raft)),
              TEXT_FIELD("voters", format_voters(replica, voters)));
}

void testify_learned(const Replica *replica, const RaftWork *work)
{
    for (size_t i = 0; i < work->committed.count && !raft_is_leader(replica->raft); i++) {
        const RaftEntry *entry = work->committed.items[i];
        if (ends_its_term(work->committed, i))
            EVENT(replica->ranges->runtime, "commit-learned", RANGE_FIELD(replica),
                  NUMBER_FIELD("index", entry->index), NUMBER_FIELD("term", entry->term));
    }
}

void testify_proposed(const Replica *replica, const RangeCommand *command, uint64_t index)
{
    EVENT(replica->ranges->runtime, "command-proposed", RANGE_FIELD(replica),
          NUMBER_FIELD("index", index), TEXT_FIELD("operation", operation_of(command)));
}

void testify_applied(const Replica *replica, const RaftEntry *entry, const RangeCommand *command)
{
    uint64_t id = command ? command->id : 0;
    EVENT(replica->ranges->runtime, "entry-applied", RANGE_FIELD(replica),
          NUMBER_FIELD("index", entry->index), NUMBER_FIELD("term", entry->term),
          TEXT_FIELD("operation", operation_of(command)),
          NUMBER_FIELD("proposer", command_proposer(id)),
          NUMBER_FIELD("command", command_number(id)));
}

void testify_solo_write(const Replica *replica, const RangeRequest *request)
{
    EVENT(replica->ranges->runtime, "solo-written", RANGE_FIELD(replica),
          TEXT_FIELD("operation", operation_names[request->operation]));
}

/* Addresses, which are read with no view, are only hints. */
static bool is_binding(const RangeRequest *request)
{
    return request->operation == RANGE_OPERATION__RANGE_TIMESTAMP ||
           request->operation == RANGE_OPERATION__RANGE_FIND_INTENTS ||
           (request->operation < RANGE_OPERATION__RANGE_FIND_INTENTS && request->view);
}

/* 0 if it asks for the present. */
static Timestamp snapshot_of(const RangeRequest *request)
{
    bool is_of_past =
        request->operation <= RANGE_OPERATION__RANGE_SCAN && request->view->read_sequence == 0;
    return is_of_past ? request->view->timestamp : 0;
}

uint64_t testify_read_started(const Replica *replica, const RangeRequest *request)
{
    if (!is_binding(request) || snapshot_of(request) > 0)
        return 0;
    uint64_t number = ++replica->ranges->read_count;
    EVENT(replica->ranges->runtime, "read-started", RANGE_FIELD(replica),
          NUMBER_FIELD("read", number));
    return number;
}

void testify_read_served(const Replica *replica, const RangeRequest *request, uint64_t number)
{
    if (is_binding(request))
        EVENT(replica->ranges->runtime, "read-served", RANGE_FIELD(replica),
              TEXT_FIELD("operation", operation_names[request->operation]),
              NUMBER_FIELD("index", replica->applied_index),
              NUMBER_FIELD("timestamp", snapshot_of(request)), NUMBER_FIELD("read", number));
}
