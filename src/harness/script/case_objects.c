#include "harness/script/case_objects.h"

#include <string.h>

#include "harness/script/arguments.h"
#include "harness/script/sql_lexer.h"
#include "harness/script/wire_directive.h"
#include "harness/script/words.h"
#include "sql/types/scan.h"

static const struct {
    const char *noun;
    const char *spellings;
    const char *removal_options;
} kinds[CASE_OBJECT_KIND_COUNT] = {
    [CASE_DATABASE] = {"DATABASE", "database", ""},
    [CASE_SCHEMA] = {"SCHEMA", "schema", " CASCADE"},
    [CASE_VIEW] = {"VIEW", "view", " CASCADE"},
    [CASE_TABLE] = {"TABLE", "table", " CASCADE"},
    [CASE_SEQUENCE] = {"SEQUENCE", "sequence", " CASCADE"},
    [CASE_ROLE] = {"ROLE", "role user group", ""},
    [CASE_INDEX] = {"INDEX", "index", ""},
};

typedef struct Scan {
    Arena *arena;
    TextList tokens;
    size_t next;
    bool has_database;
    bool must_fail;
    CaseObjectList *objects;
} Scan;

/* Only a word's token starts so. */
static bool is_name(const char *token)
{
    return is_letter((uint8_t)*token) || *token & 0x80 || *token == '_' || *token == '"';
}

static const char *past(const char *text, const char *closing)
{
    const char *found = strstr(text, closing);
    return found ? found + strlen(closing) : text + strlen(text);
}

/* Goes on from the first part of a name, and gives the whole with its qualifiers. */
static const char *take_qualified(Arena *arena, Bytes first, Bytes *sql)
{
    Buffer name = {.arena = arena};
    buffer_append(&name, first);
    for (Bytes ahead = *sql; bytes_are_text(take_lexeme(&ahead).text, "."); *sql = ahead) {
        Lexeme part = take_lexeme(&ahead);
        if (part.kind != LEXEME_WORD)
            break;
        buffer_format(&name, ".%.*s", BYTES_ARGUMENTS(part.text));
    }
    return buffer_text(&name);
}

/* A string is just a quote. One in dollars may be the body of a DO, so its words count too. */
static void add_tokens(Arena *arena, Bytes sql, bool is_body, TextList *tokens)
{
    for (Lexeme next; (next = take_lexeme(&sql)).kind != LEXEME_END;) {
        const char *token = next.kind == LEXEME_WORD     ? take_qualified(arena, next.text, &sql)
                            : next.kind == LEXEME_STRING ? "'"
                                                         : bytes_to_text(arena, next.text);
        APPEND(arena, tokens, token);
        if (next.kind == LEXEME_STRING && !is_body && scan_byte(&next.text, '$')) {
            const uint8_t *tag = next.text.data;
            (void)take_until(&next.text, '$');
            size_t closing_size = (size_t)(next.text.data - tag) + 1;
            next.text.size -= MIN(closing_size, next.text.size);
            add_tokens(arena, next.text, true, tokens);
        }
    }
}

static bool is_among(const char *token, const char *words)
{
    return word_is_among(bytes_of_text(token), words);
}

static const char *peek(const Scan *scan, size_t distance)
{
    return scan->next + distance < scan->tokens.count ? scan->tokens.items[scan->next + distance]
                                                      : ";";
}

static bool take(Scan *scan, const char *words)
{
    bool is_next = is_among(peek(scan, 0), words);
    scan->next += is_next;
    return is_next;
}

static void skip(Scan *scan, const char *words)
{
    while (take(scan, words))
        continue;
}

/* CASE_OBJECT_KIND_COUNT if none is next. */
static CaseObjectKind take_kind(Scan *scan)
{
    skip(scan, "or replace global local temp temporary unlogged unique recursive");
    CaseObjectKind kind = 0;
    while (kind < CASE_OBJECT_KIND_COUNT && !take(scan, kinds[kind].spellings))
        kind++;
    return kind;
}

/* Either its own name or its schema's will do. */
static bool has_prefix(const char *name)
{
    for (const char *part = name; *part; part = past(part, ".")) {
        if (strncasecmp(part + (*part == '"'), CASE_PREFIX, strlen(CASE_PREFIX)) == 0)
            return true;
    }
    return false;
}

/* CASE-5 */
static Error *take_name(Scan *scan, CaseObjectKind kind, bool is_made)
{
    skip(scan, "concurrently if not exists only authorization");
    const char *name = peek(scan, 0);
    if (kind == CASE_OBJECT_KIND_COUNT || !is_name(name) || is_among(name, "on"))
        return NULL;
    scan->next++;
    bool is_shared = kind == CASE_DATABASE || kind == CASE_ROLE;
    bool is_own = has_prefix(name) || (scan->has_database && !is_shared);
    if (!is_own && !(is_made && scan->must_fail))
        return MALFORMED(
            scan->arena,
            "a case may make or change only what is named " CASE_PREFIX "..., and not %s", name);
    if (is_made && (has_prefix(name) || !scan->must_fail))
        APPEND(scan->arena, scan->objects, {kind, name});
    return NULL;
}

static Error *take_names(Scan *scan, CaseObjectKind kind)
{
    do
        TRY(take_name(scan, kind, false));
    while (take(scan, ","));
    return NULL;
}

static Error *take_alteration(Scan *scan)
{
    CaseObjectKind kind = take_kind(scan);
    TRY(take_name(scan, kind, false));
    return take(scan, "rename") && take(scan, "to") ? take_name(scan, kind, true) : NULL;
}

/* As opposed to the privilege, the lock, the action of a key and DO UPDATE. */
static bool is_at_updated_table(const Scan *scan)
{
    for (size_t distance = 0; distance < 5; distance++) {
        if (is_among(peek(scan, distance), "set"))
            return distance > 0;
        if (!is_name(peek(scan, distance)) || is_among(peek(scan, distance), "on"))
            return false;
    }
    return false;
}

/* Looks at the phrase that the next token begins, if any. */
static Error *take_phrase(Scan *scan)
{
    if (take(scan, "create"))
        return take_name(scan, take_kind(scan), true);
    if (take(scan, "drop"))
        return take_names(scan, take_kind(scan));
    if (take(scan, "alter"))
        return take_alteration(scan);
    if (take(scan, "truncate")) {
        take(scan, "table");
        return take_names(scan, is_name(peek(scan, 0)) ? CASE_TABLE : CASE_OBJECT_KIND_COUNT);
    }
    if (take(scan, "insert delete"))
        return take(scan, "into from") ? take_name(scan, CASE_TABLE, false) : NULL;
    if (take(scan, "copy"))
        return take_name(scan, CASE_TABLE, false);
    if (take(scan, "update"))
        return is_at_updated_table(scan) ? take_name(scan, CASE_TABLE, false) : NULL;
    if (take(scan, "into")) {
        take_kind(scan);
        return take_name(scan, CASE_TABLE, true);
    }
    scan->next += 1 + (is_among(peek(scan, 0), "on") && is_among(peek(scan, 1), "update"));
    return NULL;
}

Error *case_objects_find(Arena *arena, const Record *record, bool has_database,
                         CaseObjectList *objects)
{
    const WireExchange *exchange = record->type->perform == wire_perform ? record->details : NULL;
    Scan scan = {arena, .has_database = has_database, .objects = objects,
                 .must_fail = record->expectation.kind == EXPECT_ERROR};
    add_tokens(arena, bytes_of_text(exchange ? exchange->sent_text : record->sql), false,
               &scan.tokens);
    while (scan.next < scan.tokens.count)
        TRY(take_phrase(&scan));
    return NULL;
}

CaseObjectList case_objects_in_removal_order(Arena *arena, CaseObjectList objects)
{
    CaseObjectList ordered = {0};
    for (CaseObjectKind kind = 0; kind < CASE_INDEX; kind++) {
        TextList names = {0};
        for (size_t i = objects.count; i-- > 0;) {
            if (objects.items[i].kind != kind || texts_include(names, objects.items[i].name))
                continue;
            APPEND(arena, &names, objects.items[i].name);
            APPEND(arena, &ordered, objects.items[i]);
        }
    }
    return ordered;
}

const char *case_object_removal(Arena *arena, CaseObject object)
{
    return arena_format(arena, "DROP %s IF EXISTS %s%s", kinds[object.kind].noun, object.name,
                        kinds[object.kind].removal_options);
}

const char *case_object_plain_removal(Arena *arena, CaseObject object)
{
    return arena_format(arena, "DROP %s %s", kinds[object.kind].noun, object.name);
}

static bool sql_has_any(const char *sql, TextList pieces)
{
    EACH(piece, pieces) {
        if (strcasestr(sql, *piece))
            return true;
    }
    return false;
}

static bool starts_with_any(const Record *record, TextList keywords)
{
    EACH(keyword, keywords) {
        if (record_starts_with(record, *keyword))
            return true;
    }
    return false;
}

static const char *const query_keywords[] = {"SELECT", "WITH", "VALUES", "TABLE"};

bool record_keeps_session(const Record *record)
{
    static const char *const traces[] = {";", "temp", "set_config", "setseed", "advisory"};
    static const char *const keywords[] = {"INSERT", "UPDATE", "DELETE",  "CREATE",
                                           "ALTER",  "DROP",   "TRUNCATE"};
    return !record_is_directive(record) && !record->session &&
           !sql_has_any(record->sql, NAMES_OF(traces)) &&
           (starts_with_any(record, NAMES_OF(query_keywords)) ||
            starts_with_any(record, NAMES_OF(keywords)));
}

bool record_only_reads(const Record *record)
{
    static const char *const traces[] = {"insert", "update", "delete", "into", "nextval", "setval"};
    return record_keeps_session(record) && starts_with_any(record, NAMES_OF(query_keywords)) &&
           !sql_has_any(record->sql, NAMES_OF(traces));
}
