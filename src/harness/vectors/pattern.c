#include "harness/vectors/pattern.h"

#include "base/map.h"
#include "harness/trace/json_stream.h"
#include "harness/vectors/question.h"

/* Consecutive items of an array. */
typedef struct Slice {
    const json_t *array;
    size_t first;
    size_t count;
} Slice;

static const json_t *slice_item(Slice slice, size_t position)
{
    return position < slice.count ? json_array_get(slice.array, slice.first + position) : NULL;
}

/* How many items a pattern of an array stands for. */
static size_t length_of(const json_t *pattern)
{
    const json_t *take = json_object_get(pattern, "$take");
    const json_t *parts = json_object_get(pattern, "$then");
    parts = parts ? parts : json_object_get(pattern, "$interleaved");
    size_t length =
        json_array_size(pattern) + json_array_size(json_object_get(pattern, "$any_order"));
    EACH_ITEM(part, parts)
        length += length_of(part);
    return take ? (size_t)json_integer_value(take) : length;
}

/* Gives each value a pattern of its own, moving earlier values to other patterns if need be. */
typedef struct Pairing {
    size_t pattern_count;
    bool *fits;     /* by value and pattern */
    size_t *owners; /* by pattern: its value, from 1 */
    bool *is_tried; /* by pattern */
} Pairing;

static bool place(const Pairing *pairing, size_t value)
{
    for (size_t i = 0; i < pairing->pattern_count; i++) {
        if (!pairing->fits[value * pairing->pattern_count + i] || pairing->is_tried[i])
            continue;
        pairing->is_tried[i] = true;
        if (pairing->owners[i] == 0 || place(pairing, pairing->owners[i] - 1)) {
            pairing->owners[i] = value + 1;
            return true;
        }
    }
    return false;
}

static bool matches_in_any_order(Arena *arena, const json_t *patterns, Slice values)
{
    size_t count = json_array_size(patterns);
    Pairing pairing = {count, NEW_ARRAY(arena, bool, values.count *count),
                       NEW_ARRAY(arena, size_t, count), NEW_ARRAY(arena, bool, count)};
    for (size_t value = 0; value < values.count; value++) {
        EACH_ITEM(pattern, patterns)
            pairing.fits[value * count + pattern_at] =
                pattern_matches(arena, pattern, slice_item(values, value));
        memset(pairing.is_tried, 0, count);
        if (!place(&pairing, value))
            return false;
    }
    return true;
}

/* The items of all the lists differ, so that each value has one place. */
static bool matches_interleaved(Arena *arena, const json_t *lists, Slice values)
{
    size_t *taken = NEW_ARRAY(arena, size_t, json_array_size(lists));
    for (size_t value = 0; value < values.count; value++) {
        size_t list = 0;
        while (list < json_array_size(lists) &&
               !json_equal(json_array_get(json_array_get(lists, list), taken[list]),
                           slice_item(values, value)))
            list++;
        if (list == json_array_size(lists))
            return false;
        taken[list]++;
    }
    return true;
}

static bool matches_slice(Arena *arena, const json_t *pattern, Slice values)
{
    if (values.count != length_of(pattern))
        return false;
    if (json_object_get(pattern, "$any_order"))
        return matches_in_any_order(arena, json_object_get(pattern, "$any_order"), values);
    if (json_object_get(pattern, "$interleaved"))
        return matches_interleaved(arena, json_object_get(pattern, "$interleaved"), values);
    bool matches = true;
    EACH_ITEM(part, json_object_get(pattern, "$then")) {
        values.count = length_of(part);
        matches &= matches_slice(arena, part, values);
        values.first += values.count;
    }
    EACH_ITEM(item, pattern)
        matches &= pattern_matches(arena, item, slice_item(values, item_at));
    return matches;
}

/* Follows the rows of a hash router's input into its streams. */
typedef struct Hashing {
    const json_t *streams;
    size_t *taken;       /* by stream */
    Map streams_of_keys; /* each a place in `taken` */
    size_t next_turn;    /* SIZE_MAX before the first */
} Hashing;

static bool follow_row(Hashing *hashing, const json_t *key, const json_t *row)
{
    size_t stream_count = json_array_size(hashing->streams);
    size_t copies = 0;
    size_t found = 0;
    EACH_ITEM(stream, hashing->streams) {
        if (!json_equal(json_array_get(stream, hashing->taken[stream_at]), row))
            continue;
        hashing->taken[stream_at]++;
        found = stream_at;
        copies++;
    }
    if (strcmp(json_string_value(key), "$every") == 0)
        return copies == stream_count;
    if (copies != 1)
        return false;
    if (strcmp(json_string_value(key), "$in_turn") == 0) {
        bool is_next = hashing->next_turn == SIZE_MAX || hashing->next_turn == found;
        hashing->next_turn = found + 1 == stream_count ? 0 : found + 1;
        return is_next;
    }
    MapEntry *entry = map_entry(&hashing->streams_of_keys, json_bytes(key));
    entry->value = entry->value ? entry->value : &hashing->taken[found];
    return entry->value == &hashing->taken[found];
}

static bool matches_hashed(Arena *arena, const json_t *pattern, const json_t *streams)
{
    size_t count = json_array_size(streams);
    if (count != (size_t)json_integer_value(json_object_get(pattern, "$streams")))
        return false;
    Hashing hashing = {streams, NEW_ARRAY(arena, size_t, count), {.arena = arena}, SIZE_MAX};
    bool matches = json_is_array(streams);
    EACH_ITEM(pair, json_object_get(pattern, "$hashed"))
        matches &= follow_row(&hashing, json_array_get(pair, 0), json_array_get(pair, 1));
    bool may_be_empty = !json_is_true(json_object_get(pattern, "$uses_all"));
    EACH_ITEM(stream, streams)
        matches &= json_is_array(stream) && json_array_size(stream) == hashing.taken[stream_at] &&
                   (may_be_empty || json_array_size(stream) > 0);
    return matches;
}

static bool stands_for_array(const json_t *pattern)
{
    return json_is_array(pattern) || json_object_get(pattern, "$any_order") ||
           json_object_get(pattern, "$then") || json_object_get(pattern, "$interleaved");
}

/* VECTOR-8 */
bool pattern_matches(Arena *arena, const json_t *pattern, const json_t *value)
{
    if (stands_for_array(pattern))
        return json_is_array(value) &&
               matches_slice(arena, pattern, (Slice){value, 0, json_array_size(value)});
    if (!json_is_object(pattern))
        return json_equal(pattern, value);
    if (json_object_get(pattern, "$hashed"))
        return matches_hashed(arena, pattern, value);

    const json_t *choices = json_object_get(pattern, "$one_of");
    bool matches = !choices && json_is_object(value);
    EACH_ITEM(choice, choices)
        matches |= pattern_matches(arena, choice, value);
    const char *name = NULL;
    const json_t *member = NULL;
    json_object_foreach((json_t *)pattern, name, member)
        matches &= choices || pattern_matches(arena, member, json_object_get(value, name));
    return matches;
}

static bool is_sound_operator(const json_t *pattern)
{
    json_t *object = (json_t *)pattern;
    json_t *items = NULL;
    json_int_t count = 0;
    int flag = 0;
    bool is_sound = true;
    if (json_unpack(object, "{so s?I !}", "$any_order", &items, "$take", &count) == 0) {
        is_sound = count >= 0 && (size_t)count <= json_array_size(items);
    } else if (json_unpack(object, "{so !}", "$then", &items) == 0) {
        EACH_ITEM(part, items)
            is_sound &= stands_for_array(part);
    } else if (json_unpack(object, "{so !}", "$interleaved", &items) == 0) {
        EACH_ITEM(list, items)
            is_sound &= json_is_array(list);
    } else if (json_unpack(object, "{so sI s?b !}", "$hashed", &items, "$streams", &count,
                           "$uses_all", &flag) == 0) {
        EACH_ITEM(pair, items)
            is_sound &= json_array_size(pair) == 2 && json_is_string(json_array_get(pair, 0));
    } else {
        is_sound = json_unpack(object, "{so !}", "$one_of", &items) == 0;
    }
    return is_sound && json_is_array(items);
}

Error *pattern_check(Arena *arena, const json_t *pattern)
{
    EACH_ITEM(item, pattern)
        TRY(pattern_check(arena, item));
    const char *name = NULL;
    const json_t *member = NULL;
    json_object_foreach((json_t *)pattern, name, member) {
        if (name[0] == '$' && !is_sound_operator(pattern))
            return error_new(arena, SQLSTATE_SYNTAX_ERROR, "not a pattern: %s",
                             json_text(arena, pattern));
        TRY(pattern_check(arena, member));
    }
    return NULL;
}
