#include "harness/oracle/versions.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/sort.h"

enum {
    MOST_ELEMENTS_SHOWN = 12,
};

/* A key that a transaction appends to, and how far it has come. */
typedef struct OwnKey {
    int64_t key;
    Version *latest;
    size_t count;
} OwnKey;

typedef struct Reader {
    Versions *versions;
    uint32_t transaction;
    Map own_keys; /* of OwnKey */
} Reader;

const char *elements_text(Arena *arena, ElementList elements)
{
    size_t first = elements.count - MIN(elements.count, MOST_ELEMENTS_SHOWN);
    Buffer text = {.arena = arena};
    buffer_append_text(&text, first > 0 ? "[... " : "[");
    for (size_t i = first; i < elements.count; i++)
        buffer_format(&text, "%s%" PRId64, i > first ? ", " : "", elements.items[i]);
    buffer_append_byte(&text, ']');
    return buffer_text(&text);
}

const char *predicate_text(Arena *arena, ListPredicate predicate)
{
    Buffer text = {.arena = arena};
    if (predicate.first_key == predicate.last_key)
        buffer_format(&text, "key %" PRId64, predicate.first_key);
    else if (predicate.first_key == INT64_MIN && predicate.last_key == INT64_MAX)
        buffer_append_text(&text, "all keys");
    else
        buffer_format(&text, "keys %" PRId64 " to %" PRId64, predicate.first_key,
                      predicate.last_key);
    if (predicate.least_length > 1)
        buffer_format(&text, " with %zu or more elements", predicate.least_length);
    return buffer_text(&text);
}

bool predicate_is_point(ListPredicate predicate)
{
    return predicate.first_key == predicate.last_key && predicate.least_length == 1;
}

static const Episode *episode_of(const Versions *versions, uint32_t transaction)
{
    return &versions->history.items[transaction].episode;
}

size_t versions_line(const Versions *versions, uint32_t transaction)
{
    return episode_of(versions, transaction)->line;
}

const Version *versions_at(const Versions *versions, int64_t key, size_t length)
{
    size_t low = 0;
    for (size_t high = versions->keys.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (versions->keys.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == versions->keys.count || versions->keys.items[low].key != key)
        return NULL;
    const KeyVersions *found = &versions->keys.items[low];
    return length >= 1 && length <= found->order.count ? found->order.items[length - 1] : NULL;
}

static Version *find_append(const Versions *versions, int64_t key, int64_t element)
{
    int64_t name[] = {key, element};
    return map_get(&versions->appends, (Bytes){(const uint8_t *)name, sizeof name});
}

/* HISTORY-2 */
static const Anomaly *index_appends(Versions *versions, uint32_t writer)
{
    EACH(operation, versions->history.items[writer].operations) {
        if (!operation->is_append)
            continue;
        int64_t name[] = {operation->key, operation->element};
        MapEntry *entry = map_entry(&versions->appends, (Bytes){(uint8_t *)name, sizeof name});
        const Version *earlier = entry->value;
        if (earlier)
            return anomaly_new(versions->arena, "reused element",
                               "Lines %zu and %zu both append %" PRId64 " to key %" PRId64
                               ", so no read can tell them apart.",
                               versions_line(versions, earlier->writer),
                               versions_line(versions, writer), earlier->element, earlier->key);
        Version *version = NEW(versions->arena, Version);
        *version = (Version){operation->key, operation->element, .writer = writer};
        entry->value = version;
    }
    return NULL;
}

static OwnKey *find_own_key(const Reader *reader, int64_t key)
{
    return map_get(&reader->own_keys, (Bytes){(const uint8_t *)&key, sizeof key});
}

/* "Line 7 read key 2 as [3, 4]" */
static const char *read_text(const Versions *versions, uint32_t reader, const ListRow *row)
{
    bool is_final = reader == versions->history.count - 1;
    Arena *arena = versions->arena;
    return arena_format(arena, "%s key %" PRId64 " as %s",
                        is_final
                            ? "The final read saw"
                            : arena_format(arena, "Line %zu read", versions_line(versions, reader)),
                        row->key, elements_text(arena, row->elements));
}

/* HISTORY-5: of an element that the reader has not appended so far. */
static const Anomaly *check_element(const Reader *reader, const ListRow *row, int64_t element)
{
    const Versions *versions = reader->versions;
    Arena *arena = versions->arena;
    Version *version = find_append(versions, row->key, element);
    if (!version)
        return anomaly_new(arena, "never-written element",
                           "%s, but nobody appended %" PRId64 " to that key.",
                           read_text(versions, reader->transaction, row), element);
    if (version->last_seen_in == row)
        return anomaly_new(arena, "duplicated element",
                           "%s, but line %zu appended %" PRId64 " only once.",
                           read_text(versions, reader->transaction, row),
                           versions_line(versions, version->writer), element);
    version->last_seen_in = row;
    if (version->writer == reader->transaction)
        return anomaly_new(arena, "own write misread", "%s, where its own %" PRId64 " cannot be.",
                           read_text(versions, reader->transaction, row), element);

    const Episode *writer = episode_of(versions, version->writer);
    if (episode_claim(writer) == ENDED_ABORTED)
        return anomaly_new(arena, "aborted read (G1a)",
                           "%s, but %" PRId64 " was appended by line %zu, which %s.",
                           read_text(versions, reader->transaction, row), element, writer->line,
                           episode_fate(writer));
    return NULL;
}

/* HISTORY-6: the reader's own appends so far come last, in their order. */
static const Anomaly *check_row(const Reader *reader, const ListRow *row, size_t *length)
{
    const OwnKey *own = find_own_key(reader, row->key);
    *length = row->elements.count;
    for (const Version *version = own ? own->latest : NULL; version; version = version->previous) {
        if (*length == 0 || row->elements.items[--*length] != version->element)
            return anomaly_new(reader->versions->arena, "own write misread",
                               "%s, without its own %" PRId64 " in its place at the end.",
                               read_text(reader->versions, reader->transaction, row),
                               version->element);
    }
    for (size_t i = 0; i < *length; i++)
        RULE_OUT(check_element(reader, row, row->elements.items[i]));
    return NULL;
}

static bool predicate_covers(ListPredicate predicate, int64_t key)
{
    return key >= predicate.first_key && key <= predicate.last_key;
}

/* The sort is stable, so a row comes before any other mention of its key. */
static int compare_sightings(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(((const Sighting *)left)->key, ((const Sighting *)right)->key);
}

/* HISTORY-6: a key that is left out is too short even with the reader's own appends. */
static const Anomaly *check_left_out(const Reader *reader, ListPredicate predicate,
                                     Sighting *sighting)
{
    const OwnKey *own = find_own_key(reader, sighting->key);
    if (own->count < predicate.least_length) {
        sighting->length = predicate.least_length - 1 - own->count;
        return NULL;
    }
    Arena *arena = reader->versions->arena;
    return anomaly_new(arena, "own write misread",
                       "Line %zu appended %" PRId64 " to key %" PRId64
                       ", and then read %s without finding that key.",
                       versions_line(reader->versions, reader->transaction), own->latest->element,
                       own->key, predicate_text(arena, predicate));
}

/* HISTORY-7 */
static const Anomaly *check_sighting(const Reader *reader, Reading *reading, Sighting sighting)
{
    Arena *arena = reader->versions->arena;
    ListPredicate predicate = reading->predicate;
    bool is_repeated = reading->sightings.count > 0 && LAST(reading->sightings).key == sighting.key;
    if (!sighting.row && is_repeated)
        return NULL;

    if (!sighting.row)
        RULE_OUT(check_left_out(reader, predicate, &sighting));
    else if (is_repeated)
        return anomaly_new(arena, "wrong row", "%s, and got that key twice.",
                           read_text(reader->versions, reader->transaction, sighting.row));
    else if (!predicate_covers(predicate, sighting.key) ||
             sighting.row->elements.count < predicate.least_length)
        return anomaly_new(arena, "wrong row", "%s, when it had asked for %s.",
                           read_text(reader->versions, reader->transaction, sighting.row),
                           predicate_text(arena, predicate));
    else
        RULE_OUT(check_row(reader, sighting.row, &sighting.length));
    APPEND(arena, &reading->sightings, sighting);
    return NULL;
}

static const Anomaly *note_read(const Reader *reader, const ListOperation *read)
{
    Arena *arena = reader->versions->arena;
    ASSERT(read->predicate.least_length >= 1);
    LIST(Sighting) candidates = {0};
    EACH(row, read->rows)
        APPEND(arena, &candidates, {.key = row->key, .row = row});
    if (read->predicate.first_key == read->predicate.last_key) {
        if (find_own_key(reader, read->predicate.first_key))
            APPEND(arena, &candidates, {.key = read->predicate.first_key});
    } else {
        EACH(entry, reader->own_keys.entries) {
            const OwnKey *own = entry->value;
            if (predicate_covers(read->predicate, own->key))
                APPEND(arena, &candidates, {.key = own->key});
        }
    }
    SORT(arena, candidates, compare_sightings, NULL);

    Reading reading = {.reader = reader->transaction, .predicate = read->predicate};
    EACH(candidate, candidates)
        RULE_OUT(check_sighting(reader, &reading, *candidate));
    APPEND(arena, &reader->versions->readings, reading);
    return NULL;
}

static void note_append(const Reader *reader, const ListOperation *append)
{
    OwnKey *own = find_own_key(reader, append->key);
    Version *version = find_append(reader->versions, append->key, append->element);
    version->previous = own->latest;
    if (own->latest)
        own->latest->next = version;
    own->latest = version;
    own->count++;
}

static const Anomaly *note_transaction(Versions *versions, Arena *scratch, uint32_t position)
{
    const ListTransaction *transaction = &versions->history.items[position];
    Reader reader = {versions, position, .own_keys = {.arena = scratch}};
    EACH(operation, transaction->operations) {
        if (!operation->is_append)
            continue;
        OwnKey *own = NEW(scratch, OwnKey);
        own->key = operation->key;
        map_put(&reader.own_keys, (Bytes){(const uint8_t *)&own->key, sizeof own->key}, own);
    }
    EACH(operation, transaction->operations) {
        if (operation->is_append)
            note_append(&reader, operation);
        else
            RULE_OUT(note_read(&reader, operation));
    }
    return NULL;
}

/* HISTORY-2 */
static void order_versions(Versions *versions)
{
    EACH(sighting, LAST(versions->readings).sightings) {
        KeyVersions key = {.key = sighting->key};
        EACH(element, sighting->row->elements) {
            Version *version = find_append(versions, key.key, *element);
            APPEND(versions->arena, &key.order, version);
            version->position = key.order.count;
        }
        APPEND(versions->arena, &versions->keys, key);
    }
}

static const char *final_text(const Versions *versions, int64_t key)
{
    ListRow row = {.key = key};
    EACH(sighting, LAST(versions->readings).sightings) {
        if (sighting->key == key)
            row = *sighting->row;
    }
    return read_text(versions, (uint32_t)versions->history.count - 1, &row);
}

/* HISTORY-3, HISTORY-8. `witness` is an append of the same writer that somebody saw, or NULL. */
static const Anomaly *check_append_is_kept(const Versions *versions, const Version *version,
                                           const Version *witness)
{
    Arena *arena = versions->arena;
    const Episode *writer = episode_of(versions, version->writer);
    if (version->position == 0 && episode_claim(writer) == ENDED_COMMITTED)
        return anomaly_new(arena, "lost element",
                           "%s, without the %" PRId64 " of line %zu, which %s.",
                           final_text(versions, version->key), version->element, writer->line,
                           episode_fate(writer));
    if (version->position == 0 && witness)
        return anomaly_new(arena, "lost element",
                           "%s, without the %" PRId64 " of line %zu, which must have committed: "
                           "its %" PRId64 " was seen in key %" PRId64 ".",
                           final_text(versions, version->key), version->element, writer->line,
                           witness->element, witness->key);
    if (version->previous && version->position < version->previous->position)
        return anomaly_new(arena, "incompatible order",
                           "%s, but line %zu appended %" PRId64 " before %" PRId64 ".",
                           final_text(versions, version->key), writer->line,
                           version->previous->element, version->element);
    return NULL;
}

static const Anomaly *check_appends_are_kept(const Versions *versions)
{
    const Version **witnesses =
        NEW_ARRAY(versions->arena, const Version *, versions->history.count);
    EACH(entry, versions->appends.entries) {
        const Version *version = entry->value;
        if (version->last_seen_in)
            witnesses[version->writer] = version;
    }
    EACH(entry, versions->appends.entries) {
        const Version *version = entry->value;
        RULE_OUT(check_append_is_kept(versions, version, witnesses[version->writer]));
    }
    return NULL;
}

/* HISTORY-9, HISTORY-10 */
static const Anomaly *check_is_a_version(const Versions *versions, uint32_t reader,
                                         const Sighting *sighting)
{
    const Version *version = NULL;
    for (size_t i = 0; sighting->row && i < sighting->length; i++) {
        version = find_append(versions, sighting->key, sighting->row->elements.items[i]);
        if (version->position != i + 1)
            return anomaly_new(versions->arena, "incompatible order",
                               "%s.\n%s.\nElement %" PRId64
                               " is number %zu in the one, and number %zu in the other.",
                               read_text(versions, reader, sighting->row),
                               final_text(versions, sighting->key), version->element, i + 1,
                               version->position);
    }
    if (version && version->next)
        return anomaly_new(versions->arena, "intermediate read (G1b)",
                           "%s, but after %" PRId64 " line %zu went on to append %" PRId64 ".",
                           read_text(versions, reader, sighting->row), version->element,
                           versions_line(versions, version->writer), version->next->element);
    return NULL;
}

const Anomaly *versions_infer(Arena *arena, History history, Versions *versions)
{
    *versions = (Versions){.arena = arena, .history = history, .appends = {.arena = arena}};
    for (uint32_t writer = 0; writer < history.count; writer++)
        RULE_OUT(index_appends(versions, writer));

    Arena *scratch = arena_create_child(arena);
    for (uint32_t reader = 0; reader < history.count; reader++) {
        arena_reset(scratch);
        RULE_OUT(note_transaction(versions, scratch, reader));
    }
    order_versions(versions);
    RULE_OUT(check_appends_are_kept(versions));
    EACH(reading, versions->readings) {
        EACH(sighting, reading->sightings)
            RULE_OUT(check_is_a_version(versions, reading->reader, sighting));
    }
    return NULL;
}
