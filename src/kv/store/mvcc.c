#include "kv/store/mvcc.h"

#include "base/buffer.h"
#include "runtime/reach.h"
#include "runtime/wire.h"

enum {
    VERSIONS_WORTH_A_SEARCH = 16
};

KvRow *kv_row_new(Arena *arena, Version version)
{
    KvRow *row = NEW_MESSAGE(arena, kv_row);
    row->key = bytes_to_field(version.key);
    row->value = bytes_to_field(version.value);
    row->is_absent = version.is_tombstone;
    row->timestamp = version.timestamp;
    return row;
}

KvSpan *kv_span_new(Arena *arena, Span span)
{
    KvSpan *message = NEW_MESSAGE(arena, kv_span);
    message->start = bytes_to_field(span.start);
    message->end = bytes_to_field(span.end);
    return message;
}

Version kv_row_version(const KvRow *row)
{
    return (Version){bytes_of_field(row->key), row->timestamp, bytes_of_field(row->value),
                     row->is_absent};
}

Span kv_span_of(const KvSpan *span)
{
    return (Span){bytes_of_field(span->start), bytes_of_field(span->end)};
}

Timestamp transaction_snapshot_of(Bytes id)
{
    ASSERT(id.size >= sizeof(Timestamp));
    return big_endian_read(id.data, sizeof(Timestamp));
}

Intent *intent_decode(Arena *arena, Bytes stored)
{
    Intent *intent = message_unpack(arena, &intent__descriptor, stored);
    ASSERT(intent && intent->row);
    return intent;
}

void findings_add_conflict(Findings *findings, Arena *arena, Bytes key, const Intent *intent)
{
    Conflict *conflict = NEW_MESSAGE(arena, conflict);
    conflict->key = bytes_to_field(bytes_copy(arena, key));
    conflict->transaction = intent->transaction;
    MESSAGE_APPEND(arena, findings, conflicts, conflict);
}

static bool is_own(const View *view, const Intent *intent)
{
    return bytes_equal(bytes_of_field(view->transaction), bytes_of_field(intent->transaction));
}

/* A transaction commits after its snapshot, so one that began late enough needs no asking. */
static bool may_commit_by(const View *view, const Intent *intent, Timestamp timestamp)
{
    Bytes writer = bytes_of_field(intent->transaction);
    for (size_t i = 0; i < view->n_ignored; i++) {
        if (bytes_equal(writer, bytes_of_field(view->ignored[i])))
            return false;
    }
    return transaction_snapshot_of(writer) < timestamp;
}

typedef struct Reader {
    Arena *arena;
    const View *view;
    Timestamp timestamp;
    Findings *findings;
    PageRoom *room;
    Bytes decided_key; /* whose older versions are hidden; empty at first */
    Buffer skipped_key;
    Timestamp last_passed;
    size_t passed_count; /* in a row, each older than the last, as the versions of one key are */
    Version leap;        /* where the walk is to go on; no key if it is not */
} Reader;

/* MVCC-10: a visitor's answer for a version that it has no use for. */
static bool pass_over(Reader *reader, const Version *version)
{
    reader->passed_count = version->timestamp < reader->last_passed ? reader->passed_count + 1 : 0;
    reader->last_passed = version->timestamp;
    if (reader->passed_count < VERSIONS_WORTH_A_SEARCH)
        return true;
    PROBE("store/versions-skipped");
    if (version->timestamp > reader->timestamp)
        reader->leap =
            (Version){bytes_copy(reader->arena, version->key), .timestamp = reader->timestamp};
    else
        reader->leap =
            (Version){bytes_successor(reader->arena, version->key), .timestamp = NEWEST_TIMESTAMP};
    return false;
}

/* Visits at least each key's intent, and its newest version up to the reader's timestamp. */
static void walk_and_leap(Area area, Span span, VersionVisitor *visit, Reader *reader)
{
    Version start = {span.start, .timestamp = NEWEST_TIMESTAMP};
    do {
        reader->leap = (Version){0};
        reader->passed_count = 0;
        store_walk_from(area, start, span.end, visit, reader);
        start = reader->leap;
    } while (start.key.size > 0);
}

typedef enum Sight {
    SIGHT_NOTHING, /* look at the next older version */
    SIGHT_VALUE,
    SIGHT_TOMBSTONE,
    SIGHT_CONFLICT,
} Sight;

/* NULL if the transaction had not written the key by then. */
static const KvRow *own_write(const Intent *intent, uint64_t read_sequence)
{
    if (intent->sequence <= read_sequence)
        return intent->row;
    if (intent->earlier && intent->earlier_sequence <= read_sequence)
        return intent->earlier;
    for (size_t i = intent->n_saved; i-- > 0;) {
        if (intent->saved[i]->sequence <= read_sequence)
            return intent->saved[i]->row;
    }
    return NULL;
}

/* MVCC-1, MVCC-2, MVCC-3 */
static inline Sight look_at(const Reader *reader, const Version *version, Bytes *value,
                            Intent **intent)
{
    const View *view = reader->view;
    if (version->timestamp != INTENT_TIMESTAMP) {
        *value = version->value;
        if (version->timestamp > view->timestamp)
            return SIGHT_NOTHING;
        return version->is_tombstone ? SIGHT_TOMBSTONE : SIGHT_VALUE;
    }
    *intent = intent_decode(reader->arena, version->value);
    if (!is_own(view, *intent))
        return may_commit_by(view, *intent, view->timestamp) ? SIGHT_CONFLICT : SIGHT_NOTHING;
    const KvRow *row = own_write(*intent, view->read_sequence);
    if (!row)
        return SIGHT_NOTHING;
    *value = bytes_of_field(row->value);
    return row->is_absent ? SIGHT_TOMBSTONE : SIGHT_VALUE;
}

static bool get_version(void *context, const Version *version)
{
    Reader *reader = context;
    Findings *findings = reader->findings;
    Bytes value = {0};
    Intent *intent = NULL;
    Sight sight = look_at(reader, version, &value, &intent);
    if (sight == SIGHT_CONFLICT)
        findings_add_conflict(findings, reader->arena, version->key, intent);
    if (sight == SIGHT_VALUE) {
        KvRow *row = findings->rows[findings->n_rows - 1];
        row->is_absent = false;
        row->value = bytes_to_field(bytes_copy(reader->arena, value));
    }
    return sight == SIGHT_NOTHING && pass_over(reader, version);
}

void mvcc_get(Area area, Arena *arena, const View *view, Bytes key, Findings *findings)
{
    MESSAGE_APPEND(arena, findings, rows, kv_row_new(arena, (Version){.is_tombstone = true}));
    Reader reader = {arena, view, view->timestamp, .findings = findings};
    walk_and_leap(area, (Span){key, bytes_successor(arena, key)}, get_version, &reader);
}

static void skip_key(Reader *reader, Bytes key)
{
    reader->skipped_key.size = 0;
    buffer_append(&reader->skipped_key, key);
    reader->decided_key = buffer_bytes(&reader->skipped_key);
}

/* The row, its key and its value share one allocation. */
static inline KvRow *copy_as_row(Arena *arena, Bytes key, Bytes value)
{
    KvRow *row = arena_allocate_uninitialized(arena, sizeof *row + key.size + value.size);
    uint8_t *data = (uint8_t *)(row + 1);
    *row = (KvRow)KV_ROW__INIT;
    row->key = (ProtobufCBinaryData){key.size, memcpy(data, key.data, key.size)};
    row->value = (ProtobufCBinaryData){value.size, data + key.size};
    if (value.size > 0)
        memcpy(row->value.data, value.data, value.size);
    return row;
}

/* Adds a row, or a conflict if there is one, which decides the key. False if the page is full. */
static inline bool add_to_page(Reader *reader, Bytes key, Bytes value, const Intent *conflict)
{
    PageRoom *room = reader->room;
    if (room->rows == 0 || room->bytes == 0)
        return false;
    room->rows--;
    room->bytes -= MIN(room->bytes, key.size + value.size);
    if (conflict) {
        findings_add_conflict(reader->findings, reader->arena, key, conflict);
        skip_key(reader, key);
        return true;
    }
    KvRow *row = copy_as_row(reader->arena, key, value);
    MESSAGE_APPEND(reader->arena, reader->findings, rows, row);
    reader->decided_key = bytes_of_field(row->key);
    return true;
}

/* Neighbouring keys mostly differ in their last byte. */
static bool is_decided(const Reader *reader, Bytes key)
{
    Bytes decided = reader->decided_key;
    return key.size == decided.size && key.data[key.size - 1] == decided.data[key.size - 1] &&
           bytes_equal(key, decided);
}

static bool scan_version(void *context, const Version *version)
{
    Reader *reader = context;
    if (is_decided(reader, version->key))
        return pass_over(reader, version);
    Bytes value = {0};
    Intent *intent = NULL;
    Sight sight = look_at(reader, version, &value, &intent);
    if (sight == SIGHT_TOMBSTONE)
        skip_key(reader, version->key);
    if (sight == SIGHT_NOTHING || sight == SIGHT_TOMBSTONE)
        return pass_over(reader, version);
    if (add_to_page(reader, version->key, value, sight == SIGHT_CONFLICT ? intent : NULL))
        return true;
    reader->findings->resume_key = bytes_to_field(bytes_copy(reader->arena, version->key));
    return false;
}

void mvcc_scan(Area area, Arena *arena, const View *view, Span span, PageRoom *room,
               Findings *findings)
{
    Reader reader = {arena, view, view->timestamp, findings, room, .skipped_key = {.arena = arena}};
    walk_and_leap(area, span, scan_version, &reader);
}

/* A key's versions come oldest first, so what is seen of it is known only once it has gone by. */
typedef struct ReverseReader {
    Reader reader; /* first, so that a visitor of either can be given the other */
    Buffer key;
    size_t version_count; /* of the key, so far */
    Sight sight;          /* of the newest version so far that shows anything */
    Buffer value;
    Intent *intent;
} ReverseReader;

/* False if the page is full. */
static bool finish_key(ReverseReader *reverse)
{
    Sight sight = reverse->sight;
    reverse->sight = SIGHT_NOTHING;
    if (sight == SIGHT_NOTHING || sight == SIGHT_TOMBSTONE)
        return true;
    Reader *reader = &reverse->reader;
    Bytes key = buffer_bytes(&reverse->key);
    if (add_to_page(reader, key, buffer_bytes(&reverse->value),
                    sight == SIGHT_CONFLICT ? reverse->intent : NULL))
        return true;
    reader->findings->resume_key = bytes_to_field(bytes_successor(reader->arena, key));
    return false;
}

/* Whether the version shows anything. */
static bool take_sight(ReverseReader *reverse, const Version *version)
{
    Bytes value = {0};
    Sight sight = look_at(&reverse->reader, version, &value, &reverse->intent);
    if (sight == SIGHT_NOTHING)
        return false;
    reverse->sight = sight;
    reverse->value.size = 0;
    buffer_append(&reverse->value, value);
    return true;
}

static bool scan_version_in_reverse(void *context, const Version *version)
{
    ReverseReader *reverse = context;
    if (!bytes_equal(version->key, buffer_bytes(&reverse->key))) {
        if (!finish_key(reverse))
            return false;
        reverse->key.size = 0;
        buffer_append(&reverse->key, version->key);
        reverse->version_count = 0;
    }
    take_sight(reverse, version);
    return ++reverse->version_count < VERSIONS_WORTH_A_SEARCH;
}

static bool seek_sight(void *context, const Version *version)
{
    return !take_sight(context, version) && pass_over(context, version);
}

/* MVCC-10: a key with many versions is read forwards, and the scan goes on below it. */
void mvcc_scan_in_reverse(Area area, Arena *arena, const View *view, Span span, PageRoom *room,
                          Findings *findings)
{
    ReverseReader reverse = {
        .reader = {arena, view, view->timestamp, findings, room, .skipped_key = {.arena = arena}},
        .key = {.arena = arena},
        .value = {.arena = arena}};
    do {
        reverse.version_count = 0;
        store_walk_in_reverse(area, span, scan_version_in_reverse, &reverse);
        if (reverse.version_count < VERSIONS_WORTH_A_SEARCH)
            break;
        span.end = bytes_copy(arena, buffer_bytes(&reverse.key));
        walk_and_leap(area, (Span){span.end, bytes_successor(arena, span.end)}, seek_sight,
                      &reverse.reader);
    } while (!span_is_empty(span));
    finish_key(&reverse);
}

Bytes intent_transaction(Bytes stored)
{
    WireField first;
    bool has_field = wire_take_field(&stored, &first);
    ASSERT(has_field && first.number == 1);
    return first.bytes;
}

/* MVCC-4 */
static bool validate_version(void *context, const Version *version)
{
    Reader *reader = context;
    const View *view = reader->view;
    if (version->timestamp == INTENT_TIMESTAMP) {
        if (bytes_equal(intent_transaction(version->value), bytes_of_field(view->transaction)))
            return true;
        const Intent *intent = intent_decode(reader->arena, version->value);
        if (may_commit_by(view, intent, reader->timestamp))
            findings_add_conflict(reader->findings, reader->arena, version->key, intent);
    } else if (version->timestamp > view->timestamp && version->timestamp <= reader->timestamp) {
        reader->findings->is_outdated = true;
    }
    return !reader->findings->is_outdated && pass_over(reader, version);
}

void mvcc_validate(Area area, Arena *arena, const View *view, Span span, Timestamp timestamp,
                   Findings *findings)
{
    walk_and_leap(area, span, validate_version,
                  &(Reader){arena, view, timestamp, .findings = findings});
}

static bool find_intent(void *context, const Version *version)
{
    const Reader *reader = context;
    if (version->timestamp != INTENT_TIMESTAMP)
        return true;
    const Intent *intent = intent_decode(reader->arena, version->value);
    if (transaction_snapshot_of(bytes_of_field(intent->transaction)) < reader->timestamp)
        findings_add_conflict(reader->findings, reader->arena, version->key, intent);
    return true;
}

void mvcc_find_intents(Area area, Arena *arena, Span span, Timestamp timestamp, Findings *findings)
{
    store_walk(area, span, find_intent, &(Reader){arena, NULL, timestamp, .findings = findings});
}
