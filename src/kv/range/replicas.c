#include "kv/range/replicas.h"

#include "base/buffer.h"
#include "kv/store/mvcc.h"

/* The node's own records, which lie below every range. */
#define HELD_PREFIX "\x01held/"         /* then a range's id: its descriptor */
#define INCOMING_PREFIX "\x01incoming/" /* likewise, while it is being copied here */
#define UNSETTLED_KEY "\x01unsettled"   /* a command */

/* More than any limit, so the next write measures the range. */
#define UNKNOWN_BYTES (UINT64_MAX / 2)

static Bytes record_key(Arena *arena, const char *prefix, const RangeDescriptor *range)
{
    Buffer key = {.arena = arena};
    buffer_append_text(&key, prefix);
    buffer_append_big_endian(&key, range->id, sizeof range->id);
    return buffer_bytes(&key);
}

static void put_record(Replicas *replicas, Arena *arena, Bytes key, const ProtobufCMessage *record)
{
    store_put(replicas->store, (Version){.key = key, .value = message_pack(arena, record)});
}

static void erase_record(Replicas *replicas, Arena *arena, Bytes key)
{
    store_erase(replicas->store, (Span){key, bytes_successor(arena, key)});
}

static void hold(Replicas *replicas, Arena *arena, const RangeDescriptor *range, uint64_t bytes)
{
    put_record(replicas, arena, record_key(arena, HELD_PREFIX, range), &range->base);
    Replica *replica = range_map_put(&replicas->held, range);
    replica->bytes_at_most = bytes;
}

/* Returns how much the range has grown. */
static uint64_t put_rows(Replicas *replicas, const RangeCommand *command)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < command->n_rows; i++) {
        store_put(replicas->store, kv_row_version(command->rows[i]));
        if (command->rows[i]->timestamp != UNVERSIONED)
            bytes += kv_row_bytes(command->rows[i]);
    }
    return bytes;
}

static Replica *replica_of(Replicas *replicas, const RangeCommand *command)
{
    Replica *replica = replicas_find(replicas, bytes_of_field(command->range->start));
    ASSERT(replica && replica->range.generation == command->range->generation);
    return replica;
}

static Error *apply_create(Replicas *replicas, Arena *arena, const RangeCommand *command)
{
    for (size_t i = 0; i < command->n_results; i++)
        hold(replicas, arena, command->results[i], 0);
    put_rows(replicas, command);
    return NULL;
}

static Error *apply_write(Replicas *replicas, Arena *arena, const RangeCommand *command)
{
    (void)arena;
    Replica *replica = replica_of(replicas, command);
    replica->bytes_at_most += put_rows(replicas, command);
    return NULL;
}

static Error *apply_split(Replicas *replicas, Arena *arena, const RangeCommand *command)
{
    uint64_t bytes = replica_of(replicas, command)->bytes_at_most;
    for (size_t i = 0; i < command->n_results; i++)
        hold(replicas, arena, command->results[i], bytes);
    put_record(replicas, arena, bytes_of_text(UNSETTLED_KEY), &command->base);
    return NULL;
}

static Error *apply_hand_over(Replicas *replicas, Arena *arena, const RangeCommand *command)
{
    store_erase(replicas->store, range_span(&replica_of(replicas, command)->range));
    range_map_remove(&replicas->held, range_span(command->range));
    erase_record(replicas, arena, record_key(arena, HELD_PREFIX, command->range));
    put_record(replicas, arena, bytes_of_text(UNSETTLED_KEY), &command->base);
    return NULL;
}

static Error *apply_settle(Replicas *replicas, Arena *arena, const RangeCommand *command)
{
    (void)command;
    erase_record(replicas, arena, bytes_of_text(UNSETTLED_KEY));
    return NULL;
}

/* The first part also clears what an abandoned copy may have left. */
static Error *apply_copy(Replicas *replicas, Arena *arena, const RangeCommand *command)
{
    const RangeDescriptor *range = command->range;
    if (range_map_first_in(&replicas->held, range_span(range)))
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "the copied keys are already here");
    if (command->kind == RANGE_COMMAND_KIND__COMMAND_BEGIN_COPY) {
        store_erase(replicas->store, range_span(range));
        put_record(replicas, arena, record_key(arena, INCOMING_PREFIX, range), &range->base);
    }
    put_rows(replicas, command);
    return NULL;
}

/* RANGE-11: the old node may say this twice, the second time after the range has gone again. */
static Error *apply_take_over(Replicas *replicas, Arena *arena, const RangeCommand *command)
{
    Bytes key = record_key(arena, INCOMING_PREFIX, command->range);
    Bytes stored;
    TRY(mvcc_get(replicas->store, arena, key, UNVERSIONED, &stored));
    if (!stored.data)
        return NULL;

    RangeDescriptor *incoming = NULL;
    TRY(range_decode(arena, stored, &incoming));
    if (incoming->generation == command->range->generation) {
        erase_record(replicas, arena, key);
        hold(replicas, arena, incoming, UNKNOWN_BYTES);
    }
    return NULL;
}

/* Fails, if at all, before it changes anything. */
typedef Error *Applier(Replicas *replicas, Arena *arena, const RangeCommand *command);

static Applier *const appliers[] = {
    [RANGE_COMMAND_KIND__COMMAND_CREATE] = apply_create,
    [RANGE_COMMAND_KIND__COMMAND_WRITE] = apply_write,
    [RANGE_COMMAND_KIND__COMMAND_SPLIT] = apply_split,
    [RANGE_COMMAND_KIND__COMMAND_HAND_OVER] = apply_hand_over,
    [RANGE_COMMAND_KIND__COMMAND_SETTLE] = apply_settle,
    [RANGE_COMMAND_KIND__COMMAND_BEGIN_COPY] = apply_copy,
    [RANGE_COMMAND_KIND__COMMAND_CONTINUE_COPY] = apply_copy,
    [RANGE_COMMAND_KIND__COMMAND_TAKE_OVER] = apply_take_over,
};

Error *replicas_propose(Replicas *replicas, Arena *arena, const RangeCommand *command)
{
    ASSERT((size_t)command->kind < COUNT_OF(appliers));
    TRY(appliers[command->kind](replicas, arena, command));
    return store_commit(replicas->store, arena);
}

RangeCommand *command_new(Arena *arena, RangeCommandKind kind, const RangeDescriptor *range)
{
    RangeCommand *command = NEW_MESSAGE(arena, range_command);
    command->kind = kind;
    command->range = (RangeDescriptor *)range;
    return command;
}

Replica *replicas_find(Replicas *replicas, Bytes key)
{
    return range_map_find(&replicas->held, key);
}

Error *replicas_unsettled(Replicas *replicas, Arena *arena, RangeCommand **command)
{
    Bytes stored;
    TRY(mvcc_get(replicas->store, arena, bytes_of_text(UNSETTLED_KEY), UNVERSIONED, &stored));
    *command = stored.data ? message_unpack(arena, &range_command__descriptor, stored) : NULL;
    if (stored.data && !*command)
        return error_new(arena, SQLSTATE_DATA_CORRUPTED, "a stored range command is damaged");
    return NULL;
}

/* RANGE-1 */
static Error *create_first_ranges(Replicas *replicas, Arena *arena)
{
    Span span = {bytes_of_text(KV_FIRST_KEY), bytes_of_text(KV_END_KEY)};
    RangeDescriptor *data = range_new(arena, FIRST_DATA_RANGE_ID, 1, span, ROOT_NODE);
    RangeCommand *command = command_new(arena, RANGE_COMMAND_KIND__COMMAND_CREATE, NULL);
    MESSAGE_APPEND(arena, command, results, range_root(arena));
    MESSAGE_APPEND(arena, command, results, data);
    MESSAGE_APPEND(arena, command, rows, range_address(arena, data));
    return replicas_propose(replicas, arena, command);
}

static Error *load(Replicas *replicas, Arena *arena)
{
    Bytes prefix = bytes_of_text(HELD_PREFIX);
    Span records = {prefix, bytes_prefix_end(arena, prefix)};
    Page page = {.max_rows = SIZE_MAX, .max_bytes = SIZE_MAX};
    TRY(mvcc_scan(replicas->store, arena, records, UNVERSIONED, &page));
    if (page.rows.count == 0 && runtime_node(replicas->runtime) == ROOT_NODE)
        return create_first_ranges(replicas, arena);

    EACH(record, page.rows) {
        RangeDescriptor *range = NULL;
        TRY(range_decode(arena, record->value, &range));
        Replica *replica = range_map_put(&replicas->held, range);
        replica->bytes_at_most = UNKNOWN_BYTES;
    }
    return NULL;
}

Error *replicas_open(Runtime *runtime, Arena *arena, Store *store, Replicas **replicas)
{
    *replicas = NEW(arena, Replicas);
    **replicas = (Replicas){runtime, store, {runtime_heap(runtime), .item_size = sizeof(Replica)}};
    Arena *scratch = arena_create_child(arena);
    Error *error = error_copy(arena, load(*replicas, scratch));
    arena_destroy(scratch);
    return error;
}
