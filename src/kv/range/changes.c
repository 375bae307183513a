#include "kv/range/changes.h"

#include "base/buffer.h"
#include "kv/range/cost.h"
#include "kv/range/operations.h"
#include "runtime/event.h"
#include "runtime/fiber.h"
#include "runtime/knob.h"

#define RANGE_ID_KEY CLUSTER_PREFIX "range-id"

static const RpcMethod command_method = {"range-command", &range_command__descriptor,
                                         &range_command_response__descriptor};

struct Changes {
    Runtime *runtime;
    Replicas *replicas;
    Router *router;
    uint32_t node_count;
    bool is_busy;
    const RangeDescriptor *frozen; /* the range being copied, or NULL */
    Condition released;            /* either of those */
};

static Error *serve_command(void *service, Arena *arena, const void *request, void *response)
{
    (void)response;
    Changes *changes = service;
    const RangeCommand *command = request;
    bool is_arrival = command->kind == RANGE_COMMAND_KIND__COMMAND_BEGIN_COPY ||
                      command->kind == RANGE_COMMAND_KIND__COMMAND_CONTINUE_COPY ||
                      command->kind == RANGE_COMMAND_KIND__COMMAND_TAKE_OVER;
    if (!is_arrival || !command->range)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed range command");
    TRY(replicas_propose(changes->replicas, arena, command));
    charge_for_rows(changes->runtime, command->rows, command->n_rows);
    return NULL;
}

Changes *changes_start(Arena *arena, Replicas *replicas, Router *router, uint32_t node_count)
{
    Changes *changes = NEW(arena, Changes);
    *changes = (Changes){replicas->runtime, replicas, router, .node_count = node_count};
    rpc_serve(changes->runtime, &command_method, serve_command, changes);
    return changes;
}

static Error *send_to_leaseholder(Changes *changes, Arena *arena, const RangeCommand *command)
{
    void *response = NULL;
    return rpc_call(changes->runtime, arena, command->range->leaseholder, &command_method, command,
                    &response);
}

/* RANGE-11: every step may be repeated. The root is told last, so its addresses can be used. */
static Error *settle(Changes *changes, Arena *arena)
{
    RangeCommand *change = NULL;
    TRY(replicas_unsettled(changes->replicas, arena, &change));
    if (!change)
        return NULL;
    if (change->kind == RANGE_COMMAND_KIND__COMMAND_HAND_OVER)
        TRY(send_to_leaseholder(
            changes, arena,
            command_new(arena, RANGE_COMMAND_KIND__COMMAND_TAKE_OVER, change->results[0])));
    TRY(range_publish(changes->router, arena, change->results, change->n_results));
    return replicas_propose(changes->replicas, arena,
                            command_new(arena, RANGE_COMMAND_KIND__COMMAND_SETTLE, change->range));
}

/* To be followed by end_turn, even if it fails. */
static Error *begin_turn(Changes *changes, Arena *arena)
{
    while (changes->is_busy)
        condition_wait(changes->runtime, &changes->released, "another split or move");
    changes->is_busy = true;
    return settle(changes, arena);
}

/* Settles what the turn did, unless it failed. */
static Error *end_turn(Changes *changes, Arena *arena, Error *error)
{
    if (!error)
        error = settle(changes, arena);
    changes->is_busy = false;
    condition_broadcast(changes->runtime, &changes->released);
    return error;
}

Error *changes_settle(Changes *changes, Arena *arena)
{
    RangeCommand *change = NULL;
    TRY(replicas_unsettled(changes->replicas, arena, &change));
    return change ? end_turn(changes, arena, begin_turn(changes, arena)) : NULL;
}

/* RANGE-8: `cuts` are in order, inside the range and above its start. */
static Error *split(Changes *changes, Arena *arena, const RangeDescriptor *held, BytesList cuts)
{
    const RangeDescriptor *range = range_copy(arena, held);
    uint64_t number = 0;
    TRY(range_take_numbers(changes->router, arena, bytes_of_text(RANGE_ID_KEY), cuts.count,
                           &number));

    RangeCommand *command = command_new(arena, RANGE_COMMAND_KIND__COMMAND_SPLIT, range);
    Span whole = range_span(range);
    for (size_t i = 0; i <= cuts.count; i++) {
        uint64_t id = i == 0 ? range->id : FIRST_DATA_RANGE_ID + number++;
        Span piece = {i == 0 ? whole.start : cuts.items[i - 1],
                      i == cuts.count ? whole.end : cuts.items[i]};
        MESSAGE_APPEND(arena, command, results,
                       range_new(arena, id, range->generation + 1, piece, range->leaseholder));
    }
    TRY(replicas_propose(changes->replicas, arena, command));
    EVENT(changes->runtime, "range-split", NUMBER_FIELD("range", range->id),
          BYTES_FIELD("key", cuts.items[0]), NUMBER_FIELD("pieces", cuts.count + 1));
    return NULL;
}

Error *changes_split(Changes *changes, Arena *arena, Bytes key, bool *is_held)
{
    Error *error = begin_turn(changes, arena);
    const Replica *replica = replicas_find(changes->replicas, key);
    *is_held = replica != NULL;
    if (!error && replica && !bytes_equal(key, bytes_of_field(replica->range.start)))
        error = split(changes, arena, &replica->range, (BytesList){&key, .count = 1});
    return end_turn(changes, arena, error);
}

/* The size of a range, and keys that cut it into pieces of about `piece_bytes`. */
typedef struct Survey {
    Arena *arena;
    uint64_t piece_bytes;
    uint64_t bytes;
    uint64_t bytes_at_last_cut;
    Buffer last_key;
    BytesList cuts;
} Survey;

static bool survey_version(void *context, const Version *version)
{
    Survey *survey = context;
    if (survey->bytes - survey->bytes_at_last_cut >= survey->piece_bytes &&
        !bytes_equal(version->key, buffer_bytes(&survey->last_key))) {
        APPEND(survey->arena, &survey->cuts, bytes_copy(survey->arena, version->key));
        survey->bytes_at_last_cut = survey->bytes;
    }
    survey->last_key.size = 0;
    buffer_append(&survey->last_key, version->key);
    survey->bytes += version->key.size + version->value.size;
    return true;
}

/* A range that could not split is left alone until it has doubled, to keep writes linear. */
static bool may_be_large(const Changes *changes, const Replica *replica)
{
    return replica && replica->range.id != ROOT_RANGE_ID &&
           replica->bytes_at_most > knob_value(changes->runtime, KNOB_RANGE_BYTES) &&
           replica->bytes_at_most > 2 * replica->unsplittable_bytes;
}

/* RANGE-9 */
static Error *measure_and_split(Changes *changes, Arena *arena, Replica *replica)
{
    uint64_t limit = knob_value(changes->runtime, KNOB_RANGE_BYTES);
    Survey survey = {arena, MAX(limit / 2, 1), .last_key = {.arena = arena}};
    TRY(store_walk(changes->replicas->store, arena, range_span(&replica->range), NEWEST_TIMESTAMP,
                   survey_version, &survey));
    replica->bytes_at_most = survey.bytes;
    if (survey.bytes <= limit)
        return NULL;
    if (survey.cuts.count > 0)
        return split(changes, arena, &replica->range, survey.cuts);
    replica->unsplittable_bytes = survey.bytes;
    return NULL;
}

Error *changes_split_if_large(Changes *changes, Arena *arena, Bytes key)
{
    if (!may_be_large(changes, replicas_find(changes->replicas, key)))
        return NULL;
    Error *error = begin_turn(changes, arena);
    Replica *replica = replicas_find(changes->replicas, key);
    if (!error && may_be_large(changes, replica))
        error = measure_and_split(changes, arena, replica);
    return end_turn(changes, arena, error);
}

/* One message of a range's versions, and where the next begins. */
typedef struct Copy {
    Arena *arena;
    RangeCommand *command;
    size_t bytes;
    bool is_full;
    Buffer next_key;
    Timestamp next_timestamp;
} Copy;

static bool copy_version(void *context, const Version *version)
{
    Copy *copy = context;
    copy->is_full = copy->bytes >= MESSAGE_BYTES;
    if (copy->is_full) {
        copy->next_key.size = 0;
        buffer_append(&copy->next_key, version->key);
        copy->next_timestamp = version->timestamp;
        return false;
    }
    Version kept = *version;
    kept.key = bytes_copy(copy->arena, version->key);
    kept.value = bytes_copy(copy->arena, version->value);
    MESSAGE_APPEND(copy->arena, copy->command, rows, kv_row_new(copy->arena, kept));
    copy->bytes += kept.key.size + kept.value.size;
    return true;
}

static Error *send_part(Changes *changes, const RangeDescriptor *moved, Copy *copy)
{
    bool is_first = copy->command == NULL;
    Span rest = range_span(moved);
    if (!is_first)
        rest.start = buffer_bytes(&copy->next_key);
    RangeCommandKind kind = is_first ? RANGE_COMMAND_KIND__COMMAND_BEGIN_COPY
                                     : RANGE_COMMAND_KIND__COMMAND_CONTINUE_COPY;
    copy->command = command_new(copy->arena, kind, moved);
    copy->bytes = 0;
    copy->is_full = false;
    TRY(store_walk(changes->replicas->store, copy->arena, rest, copy->next_timestamp, copy_version,
                   copy));
    return send_to_leaseholder(changes, copy->arena, copy->command);
}

static Error *send_copy(Changes *changes, Arena *arena, const RangeDescriptor *moved)
{
    Copy copy = {arena_create_child(arena), .next_key = {.arena = arena},
                 .next_timestamp = NEWEST_TIMESTAMP};
    Error *error = NULL;
    do {
        arena_reset(copy.arena);
        error = error_copy(arena, send_part(changes, moved, &copy));
    } while (!error && copy.is_full);
    arena_destroy(copy.arena);
    return error;
}

/* RANGE-10: reads go on during the copy. Until the hand-over, a failure changes nothing. */
static Error *move(Changes *changes, Arena *arena, const RangeDescriptor *held, NodeId to)
{
    const RangeDescriptor *range = range_copy(arena, held);
    RangeDescriptor *moved =
        range_new(arena, range->id, range->generation + 1, range_span(range), to);
    changes->frozen = range;
    Error *error = send_copy(changes, arena, moved);
    changes->frozen = NULL;
    TRY(error);

    RangeCommand *command = command_new(arena, RANGE_COMMAND_KIND__COMMAND_HAND_OVER, range);
    MESSAGE_APPEND(arena, command, results, moved);
    TRY(replicas_propose(changes->replicas, arena, command));
    EVENT(changes->runtime, "range-moved", NUMBER_FIELD("range", range->id),
          NUMBER_FIELD("to", to));
    return NULL;
}

Error *changes_move(Changes *changes, Arena *arena, Bytes key, NodeId to, bool *is_held)
{
    if (to < 1 || to > changes->node_count)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "there is no node %u: the cluster has %u", to, changes->node_count);
    Error *error = begin_turn(changes, arena);
    const Replica *replica = replicas_find(changes->replicas, key);
    *is_held = replica != NULL;
    if (!error && replica && replica->range.leaseholder != to)
        error = move(changes, arena, &replica->range, to);
    return end_turn(changes, arena, error);
}

void changes_await_writable(Changes *changes, Bytes key)
{
    while (changes->frozen && span_contains(range_span(changes->frozen), key))
        condition_wait(changes->runtime, &changes->released, "a range to finish moving");
}
