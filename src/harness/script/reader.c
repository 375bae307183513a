#include "harness/script/reader.h"

#include <string.h>

#include "base/map.h"
#include "harness/script/arguments.h"
#include "harness/script/cases.h"
#include "harness/script/client_plans.h"
#include "harness/script/dialect.h"
#include "harness/script/files.h"
#include "harness/script/oversight.h"
#include "harness/script/pins.h"
#include "harness/script/record_types.h"
#include "harness/script/session_directives.h"
#include "harness/script/traffic.h"
#include "harness/script/words.h"

enum {
    LONGEST_QUOTED_WORD = 40,
};

/* Lines that steer the reading, and are no records themselves. */
typedef enum Control {
    CONTROL_SKIPIF,
    CONTROL_ONLYIF,
    CONTROL_ON,
    CONTROL_AWAIT,
    CONTROL_HALT,
    CONTROL_HASH_THRESHOLD,
    CONTROL_CLUSTER,
    CONTROL_MODE,
    CONTROL_SUBTEST,
    CONTROL_COUNT,
} Control;

static const char *const control_names[CONTROL_COUNT] = {
    "skipif", "onlyif", "on", "await", "halt", "hash-threshold", "cluster", "control", "subtest"};

/* An `on` or an `await`, which governs the next item. */
typedef struct Address {
    bool is_given;
    bool awaits;
    Bytes session;
    Nanoseconds time_limit;
} Address;

typedef struct Reader {
    Arena *arena;
    Script *script;
    BytesList lines;
    size_t position;  /* of the next line */
    size_t item_line; /* where the record or control being read starts, from 1 */
    bool is_for_target;
    bool has_condition;
    Bytes ruling_condition; /* that rules out the next item, or else empty */
    Address address;
    bool has_cluster;
    bool has_halted;
    uint64_t hash_threshold;
    SortMode sort;   /* of a query that names none */
    Map occurrences; /* of each request, as a uint64_t */
} Reader;

static bool is_at_end(const Reader *reader)
{
    return reader->position == reader->lines.count;
}

/* TEST-3: without its trailing blanks. Past the end of the file, lines are empty. */
static Bytes line_ahead(const Reader *reader, size_t distance)
{
    size_t position = reader->position + distance;
    return position < reader->lines.count ? without_trailing_blanks(reader->lines.items[position])
                                          : (Bytes){0};
}

static bool is_divider(Bytes line)
{
    return bytes_are_text(line, "----");
}

static bool is_comment(Bytes line)
{
    return line.size > 0 && line.data[0] == '#';
}

/* The end of the line last read, before its line break. */
static const uint8_t *read_so_far(const Reader *reader)
{
    Bytes line = reader->lines.items[reader->position - 1];
    return line.data + line.size;
}

static Bytes read_since(const Reader *reader, const uint8_t *start)
{
    return (Bytes){start, (size_t)(read_so_far(reader) - start)};
}

bool line_starts_record(Bytes line)
{
    Bytes name = take_word(&line);
    Bytes word = take_word(&line);
    bool suits_both = bytes_are_text(word, "error") || bytes_are_text(word, "model");
    if (bytes_are_text(name, "statement"))
        return suits_both || bytes_are_text(word, "ok") ||
               (bytes_are_text(word, "count") && word_to_number(take_word(&line), &(uint64_t){0}));
    if (bytes_are_text(name, "query") && suits_both)
        return true;
    for (size_t i = 0; i < word.size; i++) {
        if (!strchr(COLUMN_LETTERS, word.data[i]))
            return false;
    }
    return bytes_are_text(name, "query") && word.size > 0;
}

static Error *read_sql(Reader *reader, Record *record)
{
    Buffer sql = {.arena = reader->arena};
    for (Bytes line; (line = line_ahead(reader, 0)).size > 0 && !is_divider(line);) {
        reader->position++;
        /* As SQL, it would be a syntax error, and satisfy a `statement error`. */
        if (line_starts_record(line)) {
            reader->item_line = reader->position;
            return MALFORMED(reader->arena, "a blank line must come before this record");
        }
        if (is_comment(line))
            continue;
        if (sql.size > 0)
            buffer_append_byte(&sql, '\n');
        buffer_append(&sql, line);
    }
    record->sql = buffer_text(&sql);
    record->subject = record->sql;
    if (sql.size == 0 && !record->is_skipped)
        return MALFORMED(reader->arena, "\"%s\" needs SQL on the next line", record->type->name);
    return NULL;
}

/* TEST-17: between two pairs of dividers, blank lines belong to the output. */
static Error *read_doubled_block(Reader *reader, BytesList *lines)
{
    reader->position++;
    while (!is_divider(line_ahead(reader, 0)) || !is_divider(line_ahead(reader, 1)) ||
           line_ahead(reader, 2).size > 0) {
        if (is_at_end(reader))
            return MALFORMED(reader->arena, "output that opens with two lines of ---- must close "
                                            "with two more, and a blank line");
        APPEND(reader->arena, lines, line_ahead(reader, 0));
        reader->position++;
    }
    reader->position += 2;
    return NULL;
}

static TextList item_names(Arena *arena)
{
    TextList names = LIST_COPY(arena, NAMES_OF(control_names));
    record_types_append_names(arena, &names);
    return names;
}

/* Even if mistyped, but "Caused by:" is no misspelling of `case`. */
static bool may_start_item(Arena *arena, Bytes line)
{
    bool is_heading = line.size > 0 && line.data[line.size - 1] == ':';
    Bytes name = take_word(&line);
    return is_comment(name) || dialect_refuse_unread(arena, PLACE_DIRECTIVE, name) ||
           (!is_heading && *word_suggestion(arena, name, item_names(arena)));
}

/* TEST-6: sqllogictest-rs lets a message hold single blank lines, and ends it with two. */
static void read_later_paragraphs(Reader *reader, BytesList *lines)
{
    size_t count = 0;
    for (; line_ahead(reader, count).size > 0 || line_ahead(reader, count + 1).size > 0; count++) {
        if (line_ahead(reader, count).size == 0 &&
            may_start_item(reader->arena, line_ahead(reader, count + 1)))
            return;
    }
    for (; count > 0; count--, reader->position++)
        APPEND(reader->arena, lines, line_ahead(reader, 0));
}

/* By its first line alone, since that of a skipped record is not read. */
static bool expects_error(const Record *record)
{
    Bytes header = record->source.header;
    (void)take_word(&header);
    return !record_is_directive(record) && bytes_are_text(take_word(&header), "error");
}

static Error *read_block(Reader *reader, Record *record)
{
    const uint8_t *start = read_so_far(reader);
    bool has_divider = is_divider(line_ahead(reader, 0));
    reader->position += has_divider;
    record->source.divider = read_since(reader, start);

    start = read_so_far(reader);
    BytesList *lines = &record->expectation.lines;
    if (has_divider && record_is_directive(record) && is_divider(line_ahead(reader, 0))) {
        TRY(read_doubled_block(reader, lines));
    } else if (has_divider) {
        for (; line_ahead(reader, 0).size > 0; reader->position++)
            APPEND(reader->arena, lines, line_ahead(reader, 0));
        if (expects_error(record) && lines->count > 0)
            read_later_paragraphs(reader, lines);
    }
    record->source.block = read_since(reader, start);
    return NULL;
}

/* What the lines under `----` mean where they are not rows. */
static Error *interpret_block(Arena *arena, Record *record)
{
    Expectation *expectation = &record->expectation;
    if (record_is_directive(record) && record->source.divider.size > 0)
        expectation->kind = EXPECT_OUTPUT;
    if (expectation->lines.count == 0 || expectation->kind == EXPECT_ROWS ||
        expectation->kind == EXPECT_OUTPUT)
        return NULL;

    if (expectation->kind == EXPECT_MODEL)
        return MALFORMED(arena, "a record that the model judges has no expected result");
    if (expectation->kind != EXPECT_ERROR)
        return MALFORMED(arena, "a statement has no results; use \"query\" to check rows");
    if (expectation->pattern)
        return MALFORMED(arena, "the message is given both on this line and under ----");
    Buffer pattern = {.arena = arena};
    join_parts(&pattern, expectation->lines, "\n");
    expectation->pattern = buffer_text(&pattern);
    return NULL;
}

/* TEST-29: neither its line nor its expectation, so that editing those changes no choice. */
static uint64_t label_of(Reader *reader, const Record *record)
{
    uint64_t hash = bytes_hash(bytes_of_text(record->type->name), 0);
    hash = bytes_hash(bytes_of_text(record->subject), hash);
    if (record->session)
        hash = bytes_hash(bytes_of_text(record->session->name), hash);
    return label_next(&reader->occurrences, hash);
}

static Error *finish_record(Reader *reader, Record *record)
{
    Script *script = reader->script;
    TRY(interpret_block(reader->arena, record));
    if (reader->address.is_given)
        TRY(session_address(reader->arena, script, reader->address.session, record));
    Error *error =
        record->type->finish ? record->type->finish(reader->arena, script, record) : NULL;
    reader->item_line = record->line;
    TRY(error);
    if (record_starts_with(record, "INSERT"))
        script->data_bytes += strlen(record->sql);
    record->label = label_of(reader, record);
    if (!record->is_optional)
        script->tolerance = MAX(script->tolerance, record->type->tolerance);
    if (record->type->perform != traffic_perform && sql_gives_orders(record->sql))
        script->tolerance = BEARS_NO_FAULT; /* DEMO-13 */
    return NULL;
}

/* TEST-70: takes the word off the end of the line, unless it has to be a table's name. */
static bool take_optional(Arena *arena, const RecordType *type, Bytes *rest)
{
    BytesList words = split_words(arena, *rest);
    if (!type->may_be_optional || words.count < (type->has_sql ? 1 : 2) ||
        !bytes_are_text(LAST(words), "optional"))
        return false;
    rest->size = (size_t)(LAST(words).data - rest->data);
    return true;
}

static Error *read_record(Reader *reader, const RecordType *type, Bytes header, Bytes rest)
{
    Record record = {
        .type = type,
        .line = reader->item_line,
        .is_skipped = reader->ruling_condition.size > 0,
        .condition = reader->ruling_condition,
        .sql = "",
        .subject = "",
        .is_awaited = reader->address.awaits,
        .time_limit = reader->address.time_limit,
        .expectation.hash_threshold = reader->hash_threshold,
        .expectation.sort = reader->sort,
        .source.header = header,
    };
    record.is_optional = take_optional(reader->arena, type, &rest);
    if (!record.is_skipped)
        TRY(type->read_header(reader->arena, reader->script, rest, &record));
    Bytes next_line = line_ahead(reader, 0);
    if (record.is_awaited && next_line.size > 0 && !is_divider(next_line))
        return MALFORMED(reader->arena, "an awaited record has no SQL: \"start\" has given it");
    if (record.is_awaited && record.expectation.repetition.repeats > 0)
        return MALFORMED(reader->arena, "an awaited record cannot retry: \"start\" sends it once");
    if (type->has_sql && !record.is_awaited)
        TRY(read_sql(reader, &record));
    TRY(read_block(reader, &record));

    if (!record.is_skipped)
        TRY(finish_record(reader, &record));
    else if (record.is_awaited)
        session_drop_awaited(reader->script, reader->address.session, &record);
    APPEND(reader->arena, &reader->script->records, record);
    return NULL;
}

/* TEST-37, TEST-38 */
static Error *read_address(Reader *reader, Control control, Bytes rest)
{
    Arguments arguments;
    TRY(arguments_read(reader->arena, reader->script, rest, "within", &arguments));
    TRY(arguments_expect_words(&arguments, 1,
                               control == CONTROL_ON ? "on SESSION" : "await SESSION"));
    reader->address = (Address){
        .is_given = true, .awaits = control == CONTROL_AWAIT, .session = arguments.words.items[0]};
    return argument_duration(&arguments, "within", &reader->address.time_limit);
}

static Error *lone_address(const Reader *reader)
{
    return MALFORMED(reader->arena, "\"%s\" must be followed by a statement or a query",
                     control_names[reader->address.awaits ? CONTROL_AWAIT : CONTROL_ON]);
}

/* TEST-4 */
static Error *read_condition(Reader *reader, Control control, Bytes line, Bytes rest)
{
    Bytes engine = take_word(&rest);
    if (engine.size == 0 || is_comment(engine))
        return MALFORMED(reader->arena, "\"%s\" needs the name of an engine",
                         control_names[control]);
    bool is_ours = bytes_are_text(engine, "postgresql") || bytes_are_text(engine, "postgres") ||
                   (bytes_are_text(engine, "orrery") && !reader->is_for_target);
    if (is_ours == (control == CONTROL_SKIPIF))
        reader->ruling_condition = line;
    reader->has_condition = true;
    return NULL;
}

/* ORACLE-8, MODEL-18, INVARIANT-19 */
static Error *read_oracles(const Arguments *arguments, OracleSet *oracles)
{
    static const char *const switch_names[] = {"off", "on"};
    size_t model = 0;
    size_t placement = 0;
    TRY(argument_choice(arguments, "model", NAMES_OF(switch_names), &model));
    TRY(argument_choice(arguments, "placement", NAMES_OF(switch_names), &placement));
    *oracles = (model ? ORACLE_MODEL : 0) | (placement ? ORACLE_PLACEMENT : 0);
    BytesList names = argument_values(arguments, "oracles");
    EACH(name, names)
        TRY(oracles_add(arguments->arena, *name, oracles));
    return NULL;
}

static Error *read_cluster(Arena *arena, Script *script, Bytes rest)
{
    Arguments arguments;
    uint64_t node_count = script->node_count;
    TRY(arguments_read(arena, script, rest,
                       "nodes spares faults schedule seed oracles model placement " PIN_KEYS,
                       &arguments));
    if (arguments.words.count > 0 || arguments.values.entries.count == 0)
        return MALFORMED(arena, "expected \"cluster nodes=N\"");
    TRY(argument_number(&arguments, "nodes", 1, MOST_NODES, &node_count));
    script->node_count = (uint32_t)node_count;
    uint64_t spare_count = 0; /* DEMO-13 */
    TRY(argument_number(&arguments, "spares", 0, MOST_NODES - node_count, &spare_count));
    script->spare_count = (uint32_t)spare_count;

    TRY(read_oracles(&arguments, &script->oracles));

    size_t schedule = SCHEDULE_UNIFORM; /* SCHEDULE-4 */
    TRY(argument_choice(&arguments, "schedule", schedule_names(), &schedule));
    script->schedule = (Schedule)schedule;
    script->states_schedule = argument_is_given(&arguments, "schedule");

    TRY(pins_read(&arguments, script));
    script->states_nodes = argument_is_given(&arguments, "nodes");
    script->states_faults = argument_is_given(&arguments, "faults");
    script->states_seed = argument_is_given(&arguments, "seed");
    return argument_number(&arguments, "seed", 0, UINT64_MAX, &script->seed);
}

/* TEST-94: both forms of a result are always read, so `resultmode` has nothing to choose. */
static Error *read_mode(Reader *reader, Bytes rest)
{
    Bytes mode = take_word(&rest);
    Bytes value = take_word(&rest);
    if (bytes_are_text(mode, "sortmode"))
        return header_read_sort_mode(reader->arena, value, &reader->sort);
    if (bytes_are_text(mode, "resultmode") ||
        (bytes_are_text(mode, "substitution") && bytes_are_text(value, "off")))
        return NULL;
    return MALFORMED(reader->arena, "\"control\" takes sortmode, resultmode or substitution off");
}

static Error *read_setting(Reader *reader, Control control, Bytes rest)
{
    if (control == CONTROL_SUBTEST)
        return NULL;
    if (control == CONTROL_MODE)
        return read_mode(reader, rest);
    if (control == CONTROL_HALT) {
        reader->has_halted = true;
        return NULL;
    }
    if (control == CONTROL_HASH_THRESHOLD) {
        if (!word_to_number(take_word(&rest), &reader->hash_threshold))
            return MALFORMED(reader->arena, "\"hash-threshold\" needs a number of values");
        return NULL;
    }
    if (reader->has_cluster || reader->script->records.count > 0)
        return MALFORMED(reader->arena, "\"cluster\" must come once, before the first record");
    reader->has_cluster = true;
    return read_cluster(reader->arena, reader->script, rest);
}

static Error *unknown_name(Arena *arena, Bytes name)
{
    TRY(dialect_refuse_unread(arena, PLACE_DIRECTIVE, name));
    const char *hint = word_suggestion(arena, name, item_names(arena));
    if (!*hint)
        hint = "; a record starts with a word such as statement or query, and a blank line ends it";
    name.size = MIN(name.size, LONGEST_QUOTED_WORD);
    return MALFORMED(arena, "unknown directive \"%.*s\"%s", BYTES_ARGUMENTS(name), hint);
}

static Error *read_item(Reader *reader, Bytes header)
{
    Bytes rest = header;
    Bytes name = take_word(&rest);
    const RecordType *type = record_type_find(name);
    Control control = (Control)word_position(name, NAMES_OF(control_names));
    if (control == CONTROL_SKIPIF || control == CONTROL_ONLYIF)
        return read_condition(reader, control, header, rest);

    if (!type && control == CONTROL_COUNT)
        return unknown_name(reader->arena, name);
    if (reader->address.is_given && (!type || type->kind == RECORD_DIRECTIVE))
        return lone_address(reader);
    if (control == CONTROL_ON || control == CONTROL_AWAIT)
        return read_address(reader, control, rest);

    if (type)
        TRY(read_record(reader, type, header, rest));
    else if (reader->ruling_condition.size == 0)
        TRY(read_setting(reader, control, rest));
    reader->has_condition = false;
    reader->ruling_condition = (Bytes){0};
    reader->address = (Address){0};
    return NULL;
}

static Error *check_is_text(Reader *reader)
{
    const char *cause = why_not_text(reader->script->text);
    if (cause)
        return MALFORMED(reader->arena, "%s", cause);
    for (size_t i = 0; i < reader->lines.count; i++) {
        if (bytes_hold(reader->lines.items[i], 0)) {
            reader->item_line = i + 1;
            return MALFORMED(reader->arena, ZERO_BYTE_CAUSE);
        }
    }
    return NULL;
}

/* TEST-13: alone with its label, a query without `----` would check nothing. */
static void find_compared_queries(Arena *arena, Script *script)
{
    Map firsts = {.arena = arena};
    EACH(record, script->records) {
        if (!record->expectation.label)
            continue;
        MapEntry *entry = map_entry(&firsts, bytes_of_text(record->expectation.label));
        Record *first = entry->value;
        if (first) {
            first->expectation.is_only_compared = first->source.divider.size == 0;
            record->expectation.is_only_compared = record->source.divider.size == 0;
        } else {
            entry->value = record;
        }
    }
}

static Error *read_items(Reader *reader)
{
    TRY(check_is_text(reader));
    while (!is_at_end(reader) && !reader->has_halted) {
        /* Files that were joined have a mark at each seam. */
        Bytes line = without_leading_blanks(without_byte_order_mark(line_ahead(reader, 0)));
        reader->position++;
        if (line.size == 0 || is_comment(line))
            continue;
        reader->item_line = reader->position;
        TRY(read_item(reader, line));
    }
    if (reader->address.is_given)
        return lone_address(reader);
    if (reader->has_condition)
        return MALFORMED(reader->arena, "no record follows this condition");
    if (reader->script->records.count == 0 && !reader->has_halted)
        return MALFORMED(reader->arena, "the file holds no record");
    find_compared_queries(reader->occurrences.arena, reader->script);
    TRY(clients_expect_checked(reader->arena, reader->script, &reader->item_line));
    TRY(sessions_check_all_awaited(reader->arena, reader->script, &reader->item_line));
    return sections_finish(reader->arena, reader->script, &reader->item_line);
}

static Error *parse(Arena *arena, const char *path, Bytes text, uint32_t node_count,
                    bool is_for_target, Script *script)
{
    *script = (Script){.path = path,
                       .text = text,
                       .node_count = node_count,
                       .sessions = {.arena = arena},
                       .connections = {.arena = arena}};
    Arena *scratch = arena_create_child(arena);
    Reader reader = {
        .arena = arena,
        .script = script,
        .lines = split_lines(scratch, without_byte_order_mark(text)),
        .item_line = 1,
        .is_for_target = is_for_target,
        .occurrences = {.arena = scratch},
    };
    Error *error = read_items(&reader);
    arena_destroy(scratch);
    if (error)
        error->message = arena_format(arena, "%s:%zu: %s", path, reader.item_line, error->message);
    return error;
}

Error *script_parse(Arena *arena, const char *path, Bytes text, uint32_t node_count, Script *script)
{
    return parse(arena, path, text, node_count, false, script);
}

Error *script_read_for_target(Arena *arena, const char *path, uint32_t node_count, Script *script)
{
    Bytes text = {0};
    TRY(file_read(arena, path, &text));
    return parse(arena, path, text, node_count, true, script);
}

Error *script_read(Arena *arena, const char *path, uint32_t node_count, Script *script)
{
    Bytes text = {0};
    TRY(file_read(arena, path, &text));
    return script_parse(arena, path, text, node_count, script);
}
