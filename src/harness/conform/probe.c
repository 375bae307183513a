#include "harness/conform/probe.h"

#include <string.h>

#include "harness/conform/interrupt.h"
#include "harness/script/arguments.h"
#include "harness/script/files.h"
#include "harness/script/installed.h"
#include "harness/script/reader.h"
#include "harness/script/words.h"

typedef enum OwnNeed {
    NEED_SIMPLE,
    NEED_EXTENDED,
    NEED_BINARY,
    NEED_DATABASE,
    NEED_SUPERUSER,
    OWN_NEED_COUNT,
} OwnNeed;

static const char *const own_names[OWN_NEED_COUNT] = {"simple", "extended", "binary", "database",
                                                      "superuser"};

enum {
    OID_INTEGER = 23,
};

static void define(Needs *needs, Need definition)
{
    MapEntry *entry = map_entry(&needs->by_name, bytes_of_text(definition.name));
    if (!entry->value) {
        entry->value = NEW(needs->arena, Need);
        APPEND(needs->arena, &needs->all, entry->value);
    }
    *(Need *)entry->value = definition;
}

void needs_add(Needs *needs, const Script *script)
{
    SectionList sections = script_sections(needs->arena, script);
    EACH(section, sections) {
        if ((*section)->kind == SECTION_NEED)
            define(needs, (Need){(*section)->name, script, .section = *section});
    }
}

Error *needs_read(Arena *arena, Needs *needs)
{
    const char *suite = NULL;
    TextList paths = {0};
    *needs = (Needs){arena, .by_name = {.arena = arena}};
    for (OwnNeed own = 0; own < OWN_NEED_COUNT; own++)
        define(needs, (Need){.name = own_names[own]});
    TRY(installed_find(arena, "conformance", &suite));
    TRY(files_find_tests(arena, arena_format(arena, "%s/needs", suite), &paths));
    EACH(path, paths) {
        Script *script = NEW(arena, Script);
        TRY(script_read_for_target(arena, *path, DEFAULT_NODE_COUNT, script));
        needs_add(needs, script);
    }
    EACH(need, needs->all)
        TRY((*need)->script ? needs_check(needs, arena, (*need)->script) : NULL);
    return NULL;
}

static Error *unknown_need(const Needs *needs, Arena *arena, const Script *script,
                           const Section *section, const char *name)
{
    TextList names = {0};
    EACH(need, needs->all)
        APPEND(arena, &names, (*need)->name);
    return MALFORMED(arena, "%s:%zu: unknown need \"%s\"%s", script->path, section->heading->line,
                     name, word_suggestion(arena, bytes_of_text(name), names));
}

/* CASE-7 */
Error *needs_check(const Needs *needs, Arena *arena, const Script *script)
{
    SectionList sections = script_sections(arena, script);
    EACH(section, sections) {
        EACH(name, (*section)->needs) {
            if (!map_get(&needs->by_name, bytes_of_text(*name)))
                return unknown_need(needs, arena, script, *section, *name);
        }
    }
    return NULL;
}

/* Sends 41 as a parameter, and expects 42 in the same format. */
static Error *try_parameter(Arena *arena, const Target *target, PGconn *connection, int is_binary)
{
    static const Bytes questions[] = {{(const uint8_t *)"41", 2}, {(const uint8_t *)"\0\0\0)", 4}};
    static const Bytes answers[] = {{(const uint8_t *)"42", 2}, {(const uint8_t *)"\0\0\0*", 4}};
    const char *value = (const char *)questions[is_binary].data;
    PGresult *result = NULL;
    PQsendQueryParams(connection, "SELECT $1 + 1", 1, &(Oid){OID_INTEGER}, &value,
                      &(int){(int)questions[is_binary].size}, &is_binary, is_binary);
    TRY(target_await(arena, target, connection, &result));
    bool is_right = PQntuples(result) == 1 && PQnfields(result) == 1 &&
                    bytes_equal(answers[is_binary], (Bytes){(uint8_t *)PQgetvalue(result, 0, 0),
                                                            (size_t)PQgetlength(result, 0, 0)});
    PQclear(result);
    return is_right ? NULL : error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "41 + 1 is not 42");
}

/* Hanging up is a common way to refuse a message, and so is no incident here. */
static Examination probe_parameters(Arena *arena, Site *site, bool is_binary)
{
    Venue *venue = site_venue(site);
    PGconn *connection = NULL;
    const Error *error = venue->log_in(venue, arena, NULL, NULL, &connection);
    if (!error)
        error = try_parameter(arena, venue->target, connection, is_binary);
    bool is_cut = PQstatus(connection) != CONNECTION_OK;
    PQfinish(connection);
    if (is_cut)
        (void)site_recover(site, arena);
    return error ? (Examination){VERDICT_UNSUPPORTED, .reason = error->message} : (Examination){0};
}

static Examination lacking_unless(bool holds, CaseVerdict verdict, const char *reason)
{
    return holds ? (Examination){0} : (Examination){verdict, .reason = reason};
}

static Examination probe_own(Needs *needs, Site *site, OwnNeed own)
{
    switch (own) {
    case NEED_SIMPLE:
        return lacking_unless(!site_venue(site)->target->refuses_simple, VERDICT_UNSUPPORTED,
                              "a simple query is refused");
    case NEED_DATABASE:
        return lacking_unless(site_kind(site) == SITE_DATABASE, VERDICT_NOT_APPLICABLE,
                              "no scratch database could be made");
    case NEED_SUPERUSER:
        return lacking_unless(site_is_superuser(site), VERDICT_NOT_APPLICABLE,
                              "the user is no superuser");
    default:
        return probe_parameters(needs->arena, site, own == NEED_BINARY);
    }
}

/* KIT-4. A need that comes back to itself finds itself lacking. */
static void probe(Needs *needs, Site *site, Examiner *examiner, Need *need)
{
    if (need->is_probed || interrupt_is_pending())
        return;
    need->is_probed = true;
    need->finding = (Examination){VERDICT_UNSUPPORTED, .reason = "it needs itself"};
    if (!need->section) {
        need->finding = probe_own(
            needs, site, (OwnNeed)word_position(bytes_of_text(need->name), NAMES_OF(own_names)));
        return;
    }
    const Need *lacking = needs_probe(needs, site, examiner, need->section->needs);
    if (lacking) {
        need->finding = (Examination){MIN(lacking->finding.verdict, VERDICT_UNSUPPORTED),
                                      .reason = lacking->finding.reason};
        return;
    }
    need->finding = examiner_run(examiner, need->section);
    if (need->finding.verdict == VERDICT_FAIL && !need->finding.is_incident)
        need->finding.verdict = VERDICT_UNSUPPORTED;
}

const Need *needs_probe(Needs *needs, Site *site, Examiner *examiner, TextList names)
{
    const Need *lacking = NULL;
    EACH(name, names) {
        Need *need = map_get(&needs->by_name, bytes_of_text(*name));
        probe(needs, site, examiner, need);
        if (!lacking && need->finding.verdict != VERDICT_PASS)
            lacking = need;
    }
    return lacking;
}

bool needs_are_met(const Needs *needs, const char *name)
{
    const Need *need = map_get(&needs->by_name, bytes_of_text(name));
    return need && need->is_probed && need->finding.verdict == VERDICT_PASS;
}
