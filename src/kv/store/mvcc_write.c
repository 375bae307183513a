#include "kv/store/mvcc_write.h"

#include "base/buffer.h"

enum {
    STEPS_WORTH_A_SEARCH = 32
};

static uint64_t size_of(Bytes key, size_t value_size)
{
    return key.size + sizeof(Timestamp) + value_size;
}

/* What lies on top of a key. */
typedef struct Top {
    Bytes key;
    Intent *intent;
    size_t intent_size;
    Timestamp newest; /* of the committed versions */
    bool has_value;
} Top;

/* A walk that finds the tops of keys, which rise. */
typedef struct TopSearch {
    Arena *arena;
    Top *next;
    Top *end;
    size_t idle_steps; /* since it last met one of them */
} TopSearch;

static bool note_top(void *context, const Version *version)
{
    TopSearch *search = context;
    while (bytes_compare(search->next->key, version->key) < 0)
        search->next++;
    Top *top = search->next;
    if (!bytes_equal(top->key, version->key))
        return ++search->idle_steps < STEPS_WORTH_A_SEARCH;
    search->idle_steps = 0;
    if (version->timestamp == INTENT_TIMESTAMP) {
        top->intent = intent_decode(search->arena, version->value);
        top->intent_size = version->value.size;
        return true;
    }
    top->newest = version->timestamp;
    top->has_value = !version->is_tombstone;
    return ++search->next < search->end;
}

/* BULK-5: a top for each row, with a new search only after a wide gap. */
static Top *find_tops(Writer writer, KvRow *const *rows, size_t count)
{
    Top *tops = NEW_ARRAY(writer.arena, Top, count);
    for (size_t i = 0; i < count; i++)
        tops[i].key = bytes_of_field(rows[i]->key);
    Bytes end = bytes_successor(writer.arena, tops[count - 1].key);
    TopSearch search = {writer.arena, tops, .end = tops + count};
    do {
        search.idle_steps = 0;
        store_walk(writer.area, (Span){search.next->key, end}, note_top, &search);
    } while (search.idle_steps == STEPS_WORTH_A_SEARCH);
    return tops;
}

/* A key that comes again has its top the first time only, and nothing is done for it after that. */
static bool is_repeat(const Top *tops, size_t position)
{
    return position > 0 && bytes_equal(tops[position].key, tops[position - 1].key);
}

static void store_intent(Writer writer, Bytes key, const Intent *intent)
{
    Bytes stored = message_pack(writer.arena, &intent->base);
    writer.usage->bytes += size_of(key, stored.size);
    store_put(writer.area, (Version){key, INTENT_TIMESTAMP, .value = stored});
}

/* Whether a savepoint or a reader may date from when the write numbered `first` was the latest. */
static bool is_saved(const View *view, uint64_t first, uint64_t next)
{
    for (size_t i = 0; i < view->n_savepoints; i++) {
        if (view->savepoints[i] >= first && (i == 0 || view->savepoints[i] < next))
            return true;
    }
    for (size_t i = 0; i < view->n_readers; i++) {
        if (view->readers[i] >= first && view->readers[i] < next)
            return true;
    }
    return false;
}

/* MVCC-9 */
static void save_writes(Arena *arena, const View *view, const Intent *old, Intent *intent)
{
    for (size_t i = 0; i < old->n_saved; i++) {
        uint64_t next = i + 1 < old->n_saved ? old->saved[i + 1]->sequence : old->sequence;
        if (is_saved(view, old->saved[i]->sequence, next))
            MESSAGE_APPEND(arena, intent, saved, old->saved[i]);
    }
    if (!is_saved(view, old->sequence, intent->sequence))
        return;
    SavedWrite *write = NEW_MESSAGE(arena, saved_write);
    write->sequence = old->sequence;
    write->row = old->row;
    MESSAGE_APPEND(arena, intent, saved, write);
}

static void lay_intent(Writer writer, const View *view, uint64_t sequence, const KvRow *row,
                       const Top *top)
{
    KvRow keyless = *row;
    keyless.key.len = 0;
    Intent intent = INTENT__INIT;
    intent.transaction = view->transaction;
    intent.sequence = sequence;
    intent.row = &keyless;
    intent.supersedes = top->has_value;

    Bytes key = bytes_of_field(row->key);
    if (top->intent) {
        bool is_visible = top->intent->sequence <= view->read_sequence;
        intent.earlier = is_visible ? top->intent->row : top->intent->earlier;
        intent.earlier_sequence =
            is_visible ? top->intent->sequence : top->intent->earlier_sequence;
        save_writes(writer.arena, view, top->intent, &intent);
        writer.usage->bytes -= size_of(key, top->intent_size);
    } else {
        writer.usage->intents++;
    }
    store_intent(writer, key, &intent);
}

/* TXN-15, TXN-32. An intent on the key is the writer's own. */
static bool is_taken(const Top *top, Vacancy vacancy)
{
    Timestamp since = vacancy.untouched_since;
    if (since > 0 && (top->intent || MAX(top->newest, vacancy.collected) > since))
        return true;
    return vacancy.needs_no_value && (top->intent ? !top->intent->row->is_absent : top->has_value);
}

/* MVCC-5, MVCC-6 */
static void write_over(Writer writer, const View *view, uint64_t sequence, KvRow *row,
                       Vacancy vacancy, const Top *top, Findings *findings)
{
    Bytes key = top->key;
    const Intent *intent = top->intent;
    if (top->newest > view->timestamp)
        findings->is_outdated = true;
    else if (intent &&
             !bytes_equal(bytes_of_field(intent->transaction), bytes_of_field(view->transaction)))
        findings_add_conflict(findings, writer.arena, key, intent);
    else if (intent && intent->sequence >= sequence)
        return;
    else if (is_taken(top, vacancy))
        MESSAGE_APPEND(writer.arena, findings, rows,
                       kv_row_new(writer.arena, (Version){.key = bytes_copy(writer.arena, key)}));
    else
        lay_intent(writer, view, sequence, row, top);
}

void mvcc_write(Writer writer, const View *view, uint64_t sequence, KvRow *const *rows,
                size_t count, Vacancy vacancy, Findings *findings)
{
    const Top *tops = find_tops(writer, rows, count);
    for (size_t i = 0; i < count && !findings->is_outdated; i++)
        if (!is_repeat(tops, i))
            write_over(writer, view, sequence, rows[i], vacancy, &tops[i], findings);
}

static void resolve_top(Writer writer, const Top *top, Timestamp timestamp)
{
    store_remove(writer.area, top->key, INTENT_TIMESTAMP);
    writer.usage->intents--;
    writer.usage->bytes -= size_of(top->key, top->intent_size);
    if (timestamp == 0)
        return;

    const KvRow *row = top->intent->row;
    store_put(writer.area,
              (Version){top->key, timestamp, bytes_of_field(row->value), row->is_absent});
    writer.usage->bytes += size_of(top->key, row->value.len);
    writer.usage->garbage += (top->intent->supersedes != 0) + (row->is_absent != 0);
}

/* MVCC-7 */
bool mvcc_resolve(Writer writer, KvRow *const *rows, size_t count, Bytes transaction,
                  Timestamp timestamp)
{
    const Top *tops = find_tops(writer, rows, count);
    bool has_resolved = false;
    for (size_t i = 0; i < count; i++) {
        const Intent *intent = tops[i].intent;
        if (!intent || is_repeat(tops, i) ||
            !bytes_equal(bytes_of_field(intent->transaction), transaction))
            continue;
        resolve_top(writer, &tops[i], timestamp);
        has_resolved = true;
    }
    return has_resolved;
}

typedef struct IntentSearch {
    Arena *arena;
    Bytes transaction;
    size_t most;
    KvRowList *rows;
    Bytes resume_key;
} IntentSearch;

static bool list_if_own(void *context, const Version *version)
{
    IntentSearch *search = context;
    if (version->timestamp != INTENT_TIMESTAMP ||
        !bytes_equal(intent_transaction(version->value), search->transaction))
        return true;
    Bytes key = bytes_copy(search->arena, version->key);
    if (search->rows->count == search->most) {
        search->resume_key = key;
        return false;
    }
    APPEND(search->arena, search->rows, kv_row_new(search->arena, (Version){.key = key}));
    return true;
}

Bytes mvcc_list_intents(Writer writer, Span span, Bytes transaction, size_t most, KvRowList *rows)
{
    IntentSearch search = {writer.arena, transaction, most, .rows = rows};
    if (writer.usage->intents > 0)
        store_walk(writer.area, span, list_if_own, &search);
    return search.resume_key;
}

/* MVCC-9 */
void mvcc_revert(Writer writer, Bytes key, Bytes transaction, uint64_t savepoint, uint64_t sequence)
{
    Bytes stored = store_get(writer.area, writer.arena, key, INTENT_TIMESTAMP);
    Intent *intent = stored.data ? intent_decode(writer.arena, stored) : NULL;
    if (!intent || !bytes_equal(bytes_of_field(intent->transaction), transaction) ||
        intent->sequence <= savepoint || intent->sequence > sequence)
        return;
    while (intent->n_saved > 0 && intent->saved[intent->n_saved - 1]->sequence > savepoint)
        intent->n_saved--;
    if (intent->n_saved == 0) {
        resolve_top(writer, &(Top){key, intent, .intent_size = stored.size}, 0);
        return;
    }
    const SavedWrite *restored = intent->saved[--intent->n_saved];
    intent->sequence = restored->sequence;
    intent->row = restored->row;
    intent->earlier = NULL;
    writer.usage->bytes -= size_of(key, stored.size);
    store_intent(writer, key, intent);
}

void mvcc_overwrite(Writer writer, Bytes key, Bytes value)
{
    Bytes old = store_get(writer.area, writer.arena, key, UNVERSIONED);
    if (old.data)
        writer.usage->bytes -= size_of(key, old.size);
    if (value.data) {
        writer.usage->bytes += size_of(key, value.size);
        store_put(writer.area, (Version){key, UNVERSIONED, .value = value});
    } else if (old.data) {
        store_remove(writer.area, key, UNVERSIONED);
    }
}

/* Whether this is another key than the last, which it then becomes. */
static bool is_new_key(Buffer *last, Bytes key)
{
    if (bytes_equal(buffer_bytes(last), key))
        return false;
    last->size = 0;
    buffer_append(last, key);
    return true;
}

typedef struct Collector {
    Writer writer;
    Timestamp timestamp;
    Buffer last_key; /* that has a version at or below the timestamp */
    LIST(Version) hidden;
} Collector;

static bool note_if_hidden(void *context, const Version *version)
{
    Collector *collector = context;
    if (version->timestamp > collector->timestamp ||
        (is_new_key(&collector->last_key, version->key) && !version->is_tombstone))
        return true;
    Writer writer = collector->writer;
    APPEND(writer.arena, &collector->hidden,
           {bytes_copy(writer.arena, version->key), .timestamp = version->timestamp});
    writer.usage->bytes -= size_of(version->key, version->value.size);
    writer.usage->garbage--;
    return true;
}

/* MVCC-8 */
void mvcc_collect(Writer writer, Span span, Timestamp timestamp)
{
    Collector collector = {writer, timestamp, .last_key = {.arena = writer.arena}};
    store_walk(writer.area, span, note_if_hidden, &collector);
    EACH(version, collector.hidden)
        store_remove(writer.area, version->key, version->timestamp);
}

typedef struct Gauge {
    Usage usage;
    Buffer last_key;
    uint64_t wanted_bytes;
    size_t key_count;
} Gauge;

static bool measure_version(void *context, const Version *version)
{
    Gauge *gauge = context;
    gauge->usage.bytes += size_of(version->key, version->value.size);
    if (version->timestamp == INTENT_TIMESTAMP)
        gauge->usage.intents++;
    else if (!is_new_key(&gauge->last_key, version->key) || version->is_tombstone)
        gauge->usage.garbage++;
    return true;
}

Usage mvcc_measure(Area area, Arena *arena, Span span)
{
    Gauge gauge = {USAGE__INIT, .last_key = {.arena = arena}};
    store_walk(area, span, measure_version, &gauge);
    return gauge.usage;
}

void usage_add(Usage *total, const Usage *part, int sign)
{
    total->bytes += sign * part->bytes;
    total->intents += sign * part->intents;
    total->garbage += sign * part->garbage;
}

static bool pass_version(void *context, const Version *version)
{
    Gauge *gauge = context;
    if (is_new_key(&gauge->last_key, version->key) && ++gauge->key_count > 1 &&
        gauge->usage.bytes >= gauge->wanted_bytes)
        return false;
    gauge->usage.bytes += size_of(version->key, version->value.size);
    return true;
}

Bytes mvcc_key_after(Area area, Arena *arena, Span span, uint64_t bytes)
{
    Gauge gauge = {USAGE__INIT, {.arena = arena}, .wanted_bytes = bytes};
    store_walk(area, span, pass_version, &gauge);
    return gauge.key_count > 1 ? buffer_bytes(&gauge.last_key) : (Bytes){0};
}
