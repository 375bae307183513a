#include "harness/script/cases.h"

#include <string.h>

#include "harness/script/arguments.h"
#include "harness/script/check_record.h"
#include "harness/script/client_plans.h"
#include "harness/script/driver.h"
#include "harness/script/record_types.h"
#include "harness/script/sql_records.h"
#include "harness/script/words.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz" CAPITALS DIGITS "-_."

static const RecordType removal_type = {"statement",       header_read_statement,
                                        statement_perform, RECORD_STATEMENT,
                                        .has_sql = true,   .effect = EFFECT_RUNS_SQL};

TextList level_names(void)
{
    static const char *const names[LEVEL_COUNT] = {"types",   "queries",   "writes", "errors",
                                                   "catalog", "staleness", "wire",   "isolation"};
    return NAMES_OF(names);
}

const Section *record_section(const Record *record)
{
    return record->type->perform == section_perform ? record->details : NULL;
}

bool record_is_removal(const Record *record)
{
    return record->type == &removal_type;
}

SectionList script_sections(Arena *arena, const Script *script)
{
    SectionList sections = {0};
    EACH(record, script->records) {
        if (record_section(record))
            APPEND(arena, &sections, record_section(record));
    }
    return sections;
}

static void append_values(const Arguments *arguments, const char *key, TextList *texts)
{
    BytesList values = argument_values(arguments, key);
    EACH(value, values)
        APPEND(arguments->arena, texts, bytes_to_text(arguments->arena, *value));
}

static const Section *last_section(const Script *script)
{
    for (size_t i = script->records.count; i-- > 0;) {
        if (record_section(&script->records.items[i]))
            return record_section(&script->records.items[i]);
    }
    return NULL;
}

static Error *read_level(Arena *arena, Bytes word, Section *group)
{
    group->level = (Level)word_position(word, level_names());
    if (group->level == LEVEL_COUNT)
        return MALFORMED(arena, "a group's level is %s, not \"%.*s\"",
                         names_as_choice(arena, level_names()), BYTES_ARGUMENTS(word));
    return NULL;
}

static Error *join_group(Arena *arena, const Section *last, Section *section)
{
    const Section *group = last && last->kind == SECTION_CASE ? last->group : last;
    if (!group || group->kind != SECTION_GROUP)
        return MALFORMED(arena, "a case must follow \"group LEVEL\"");
    section->group = group;
    section->level = group->level;
    if (section->clauses.count == 0)
        section->clauses = group->clauses;
    EACH(need, group->needs)
        APPEND(arena, &section->needs, *need);
    if (section->clauses.count == 0)
        return MALFORMED(arena, "a case must cite a clause with spec=, unless its group does");
    return NULL;
}

/* CASE-4: the names are free again. Sessions keep their numbers, under keys that no file can spell.
 */
static void retire_names(Arena *arena, Script *script)
{
    Map retired = {.arena = arena};
    EACH(entry, script->sessions.entries) {
        const NamedSession *session = entry->value;
        map_put(&retired, bytes_of_text(arena_format(arena, "\n%zu", session->number)),
                entry->value);
    }
    script->sessions = retired;
    script->connections = (Map){.arena = arena};
}

/* CASE-1, CASE-2 */
Error *section_read(Arena *arena, Script *script, Bytes rest, Record *record)
{
    Arguments arguments;
    size_t started_line = 0;
    Section *section = record->details = NEW(arena, Section);
    section->kind = (SectionKind)record->type->variant;
    const char *form = section->kind == SECTION_GROUP ? "LEVEL" : "NAME";
    TRY(arguments_read(arena, script, rest, "needs", &arguments));
    TRY(arguments_expect_words(&arguments, 1,
                               arena_format(arena, "%s %s", record->type->name, form)));
    append_values(&arguments, "spec", &section->clauses);
    append_values(&arguments, "needs", &section->needs);

    const Section *last = last_section(script);
    if (!last && script->records.count > 0)
        return MALFORMED(arena, "in a file of cases, no record comes before the first group");
    if (sessions_check_all_awaited(arena, script, &started_line))
        return MALFORMED(arena, "the statement started on line %zu is not awaited", started_line);
    if (script->sessions.entries.count + script->connections.entries.count > 0)
        retire_names(arena, script);
    if (section->kind == SECTION_GROUP)
        return read_level(arena, arguments.words.items[0], section);

    record->subject = section->name = bytes_to_text(arena, arguments.words.items[0]);
    if (!*section->name || section->name[strspn(section->name, NAME_CHARACTERS)])
        return MALFORMED(arena, "a name holds only letters, digits, and - _ .");
    return section->kind == SECTION_CASE ? join_group(arena, last, section) : NULL;
}

/* CASE-4 */
Error *section_perform(Driver *driver, Arena *arena, const Record *record, Outcome *outcome)
{
    (void)record;
    (void)outcome;
    bool had_wires = driver->wires.count > 0;
    EACH(named, driver->named)
        client_close(named->client);
    wire_clients_close(&driver->wires);
    return had_wires ? driver_settle(driver, arena) : NULL;
}

static bool asks_oracle(const Record *record)
{
    return record->expectation.kind == EXPECT_MODEL || record->type->perform == check_perform;
}

/* ENGINE-17 */
static bool suits_oracles(const Section *section, const Record *record)
{
    if (section->kind != SECTION_CASE || record->is_skipped || record->session)
        return false;
    if (record->type->perform == check_perform)
        return ((const CheckPlan *)record->details)->workload == &case_append_workload;
    if (record_is_directive(record))
        return record->type->perform == client_perform;
    return asks_oracle(record) || record->expectation.kind == EXPECT_SUCCESS;
}

static Error *check_record(Arena *arena, const Section *section, const Record *record)
{
    const Expectation *expectation = &record->expectation;
    bool is_plain = record->type->kind == RECORD_STATEMENT && !record->is_skipped &&
                    expectation->kind == EXPECT_SUCCESS;
    if (section->kind == SECTION_GROUP && !is_plain)
        return MALFORMED(arena, "a group's set-up holds only \"statement ok\"; start a case first");
    if (record->type->perform == section_perform)
        return MALFORMED(arena, "a condition cannot govern \"%s\"", record->type->name);
    if (section->asks_oracles && !suits_oracles(section, record))
        return MALFORMED(arena, "only a case may ask the model or a checker, and then holds just "
                                "\"statement ok\", \"statement model\", \"query model\", "
                                "\"client\" and \"check append\"");
    if (expectation->kind == EXPECT_ERROR && !expectation->sqlstate)
        return MALFORMED(arena, "in a case, an error needs its SQLSTATE");
    return NULL;
}

static Error *study_section(Arena *arena, Section *section, Map *names, size_t *line)
{
    *line = section->heading->line;
    if (section->name && section->records.count == 0)
        return MALFORMED(arena, "\"%s\" has no record", section->name);
    if (section->name && map_get(names, bytes_of_text(section->name)))
        return MALFORMED(arena, "the file already has a \"%s\"", section->name);
    if (section->name)
        map_put(names, bytes_of_text(section->name), section);

    bool has_database = texts_include(section->needs, "database");
    section->only_reads = section->keeps_session = true;
    EACH(record, section->records)
        section->asks_oracles |= asks_oracle(record);
    EACH(record, section->records) {
        *line = record->line;
        TRY(check_record(arena, section, record));
        TRY(case_objects_find(arena, record, has_database, &section->objects));
        section->only_reads &= record_only_reads(record);
        section->keeps_session &= record_keeps_session(record);
    }
    return NULL;
}

static void add_removal(Arena *arena, Section *section, const char *sql)
{
    APPEND(arena, &section->housekeeping,
           {&removal_type, section->heading->line, .sql = sql, .subject = sql,
            .label = bytes_hash(bytes_of_text(sql), section->heading->label),
            .source = section->heading->source});
}

/* CASE-3 */
static void plan_housekeeping(Arena *arena, const Section *previous, Section *section)
{
    if (!previous || (section->group && (previous == section->group || previous->only_reads)))
        return;
    CaseObjectList objects = {0};
    for (const Section *maker = previous; maker; maker = maker->group) {
        EACH(object, maker->objects)
            APPEND(arena, &objects, *object);
    }
    add_removal(arena, section, "ROLLBACK");
    add_removal(arena, section, "DISCARD ALL");
    objects = case_objects_in_removal_order(arena, objects);
    EACH(object, objects)
        add_removal(arena, section, case_object_removal(arena, *object));
    for (size_t i = 0; section->group && i < section->group->records.count; i++) {
        Record again = section->group->records.items[i];
        again.label ^= section->heading->label;
        APPEND(arena, &section->housekeeping, again);
    }
}

Error *sections_finish(Arena *arena, Script *script, size_t *line)
{
    LIST(Section *) sections = {0};
    EACH(record, script->records) {
        if (record_section(record)) {
            APPEND(arena, &sections, record->details);
            LAST(sections)->heading = record;
            LAST(sections)->records.items = record + 1;
        } else if (sections.count > 0) {
            LAST(sections)->records.count++;
        }
    }
    Map names = {.arena = arena};
    for (size_t i = 0; i < sections.count; i++) {
        TRY(study_section(arena, sections.items[i], &names, line));
        plan_housekeeping(arena, i > 0 ? sections.items[i - 1] : NULL, sections.items[i]);
    }
    return NULL;
}
