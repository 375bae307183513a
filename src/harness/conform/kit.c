#include "harness/conform/kit.h"

#include <string.h>

#include "harness/conform/clauses.h"
#include "harness/conform/example.h"
#include "harness/conform/interrupt.h"
#include "harness/script/files.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"

const char *case_id(Arena *arena, const Script *script, const Section *section)
{
    const char *file = path_name(script->path);
    size_t size = test_file_stem_size(file);
    if (section->kind == SECTION_NEED)
        return arena_format(arena, "needs/%s", section->name);
    return arena_format(arena, "%s/%.*s/%s", level_names().items[section->level], (int)size, file,
                        section->name);
}

SectionList kit_choose(const Kit *kit, Arena *arena, const Script *script)
{
    const KitOptions *options = &kit->options;
    bool claims_any = memchr(options->claims, true, sizeof options->claims);
    SectionList sections = script_sections(arena, script);
    SectionList chosen = {0};
    EACH(each, sections) {
        const Section *section = *each;
        if (section->kind != SECTION_CASE || (claims_any && !options->claims[section->level]))
            continue;
        if (options->names.count == 0 || texts_include(options->names, section->name) ||
            texts_include(options->names, case_id(arena, script, section)))
            APPEND(arena, &chosen, section);
    }
    return chosen;
}

static CaseResult result_of(Arena *arena, const Script *script, const Section *section,
                            Examination found)
{
    CaseResult result = {
        .id = text_for_report(arena, case_id(arena, script, section)),
        .name = section->kind == SECTION_CASE ? section->name : NULL,
        .level = section->kind == SECTION_CASE ? level_names().items[section->level] : "needs",
        .path = text_for_report(arena, script->path),
        .line = (found.record ? found.record : section->heading)->line,
        .clauses = section->clauses,
        .verdict = found.verdict,
        .reason = text_for_report(arena, found.reason),
        .details = text_for_report(arena, found.details),
        .anomaly = found.anomaly,
        .is_against = found.verdict == VERDICT_FAIL,
    };
    if (found.verdict == VERDICT_FAIL && found.anomaly && !found.is_incident) { /* ISOLATION-3 */
        result.clauses = (TextList){0};
        APPEND(arena, &result.clauses, anomaly_clause(arena, found.anomaly));
    }
    if (found.details)
        result.example = text_for_report(arena, example_of(arena, section, found.record));
    return result;
}

static bool has_result(const Kit *kit, const char *id)
{
    EACH(result, kit->results) {
        if (strcmp(result->id, id) == 0)
            return true;
    }
    return false;
}

/* KIT-4, KIT-5 */
void kit_probe(Kit *kit, const Script *script)
{
    static const char *const modes[] = {"simple", "extended", "binary"};
    Arena *arena = kit->arena;
    TextList names = LIST_COPY(arena, NAMES_OF(modes));
    SectionList chosen = kit_choose(kit, arena, script);
    EACH(section, chosen) {
        EACH(name, (*section)->needs)
            APPEND(arena, &names, *name);
    }
    bool is_narrowed = kit->options.names.count > 0;
    EACH(need, kit->needs.all) {
        if ((*need)->script == script && !is_narrowed)
            APPEND(arena, &names, (*need)->name);
    }
    needs_probe(&kit->needs, kit->site, kit->examiner, names);
    EACH(each, kit->needs.all) {
        const Need *need = *each;
        if (need->finding.is_incident &&
            !has_result(kit, case_id(arena, need->script, need->section)))
            APPEND(arena, &kit->results,
                   result_of(arena, need->script, need->section, need->finding));
    }
}

/* Why the case is not sent at all. A pass if it is. */
static Examination find_obstacle(Kit *kit, const Section *section)
{
    EACH(record, section->records) {
        if (record->is_skipped)
            return (Examination){VERDICT_NOT_APPLICABLE,
                                 .reason = arena_format(kit->arena, "marked \"%.*s\"",
                                                        BYTES_ARGUMENTS(record->condition))};
    }
    const Need *need = needs_probe(&kit->needs, kit->site, kit->examiner, section->needs);
    if (!need)
        return (Examination){0};
    return (Examination){
        MIN(need->finding.verdict, VERDICT_UNSUPPORTED),
        .reason = arena_format(kit->arena, "needs %s (%s)", need->name, need->finding.reason)};
}

static bool is_required(const Kit *kit, const Section *section)
{
    EACH(name, section->clauses) {
        if (clause_named(*name).is_required)
            return true;
    }
    return kit->options.is_strict;
}

/* KIT-6, KIT-7: no choice of Orrery's excuses a hang or a crash. */
static CaseResult conclude(Kit *kit, const Script *script, const Section *section,
                           Examination found)
{
    if (found.verdict == VERDICT_FAIL && !found.is_incident && !is_required(kit, section)) {
        found.verdict = VERDICT_NOT_APPLICABLE;
        found.reason =
            arena_format(kit->arena, "differs from Orrery's own choice: %s", found.reason);
    }
    CaseResult result = result_of(kit->arena, script, section, found);
    result.is_against |= found.verdict == VERDICT_UNSUPPORTED &&
                         kit->options.claims[section->level] && is_required(kit, section);
    return result;
}

static bool makes_table(const Section *section)
{
    for (; section; section = section->group) {
        EACH(object, section->objects) {
            if (object->kind == CASE_TABLE)
                return true;
        }
    }
    return false;
}

/* A case as the layouts so far have left it. */
typedef struct Standing {
    Examination worst;
    const char *layout;
    bool is_sent;
    bool was_run;
} Standing;

/* KIT-11 */
static void run_under(Kit *kit, const TargetLayout *layout, const Section *section,
                      Standing *standing)
{
    if (!standing->is_sent ||
        (standing->was_run && (!makes_table(section) || standing->worst.verdict == VERDICT_FAIL)))
        return;
    Examination found = examiner_run(kit->examiner, section);
    const char *anomaly = found.anomaly ? found.anomaly : standing->worst.anomaly;
    if (found.verdict > standing->worst.verdict)
        *standing = (Standing){found, layout ? layout->name : NULL, .is_sent = true};
    standing->worst.anomaly = anomaly;
    standing->was_run = true;
}

Error *kit_run(Kit *kit, const Script *script)
{
    SectionList chosen = kit_choose(kit, kit->arena, script);
    Standing *standings = NEW_ARRAY(kit->arena, Standing, chosen.count);
    for (size_t i = 0; i < chosen.count; i++) {
        standings[i].worst = find_obstacle(kit, chosen.items[i]);
        standings[i].is_sent = standings[i].worst.verdict == VERDICT_PASS;
    }
    const Profile *profile = &kit->options.profile;
    for (size_t turn = 0; chosen.count > 0 && turn < MAX(profile->layouts.count, 1); turn++) {
        TargetLayout *layout = profile->layouts.count > 0 ? &profile->layouts.items[turn] : NULL;
        if (layout && !interrupt_is_pending())
            TRY(examiner_use_layout(kit->examiner, kit->arena, layout));
        for (size_t i = 0; i < chosen.count && !interrupt_is_pending(); i++) {
            kit->onlooker.tell(kit->onlooker.context, script, "case", i + 1, chosen.count);
            run_under(kit, layout, chosen.items[i], &standings[i]);
        }
    }
    for (size_t i = 0; i < chosen.count && !interrupt_is_pending(); i++) {
        CaseResult result = conclude(kit, script, chosen.items[i], standings[i].worst);
        result.layout = text_for_report(kit->arena, standings[i].layout);
        APPEND(kit->arena, &kit->results, result);
    }
    return NULL;
}
