#include "cli/conform_report.h"

#include <jansson.h>
#include <string.h>

#include "cli/junit.h"
#include "cli/report.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"

enum {
    LINE_WIDTH = 100,
    MOST_OTHERS_NAMED = 5,
};

/* The words from `indent` on, in lines of the usual width. */
static void append_wrapped(Buffer *out, const char *indent, const char *text)
{
    BytesList words = split_words(out->arena, bytes_of_text(text));
    size_t column = 0;
    EACH(word, words) {
        if (column > 0 && column + word->size >= LINE_WIDTH) {
            buffer_append_byte(out, '\n');
            column = 0;
        }
        const char *gap = column > 0 ? " " : indent;
        buffer_format(out, "%s%.*s", gap, BYTES_ARGUMENTS(*word));
        column += strlen(gap) + word->size;
    }
    buffer_append_text(out, column > 0 ? "\n" : "");
}

void conform_report_needs(Buffer *out, const Needs *needs, bool is_verbose)
{
    Buffer lists[2] = {{.arena = out->arena}, {.arena = out->arena}};
    Buffer reasons = {.arena = out->arena};
    EACH(each, needs->all) {
        const Need *need = *each;
        bool is_lacking = need->finding.verdict != VERDICT_PASS;
        if (need->is_probed)
            buffer_format(&lists[is_lacking], " %s", need->name);
        if (is_lacking && is_verbose)
            buffer_format(&reasons, "  %s: %s\n", need->name,
                          text_for_report(out->arena, need->finding.reason));
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (lists[i].size > 0)
            append_wrapped(
                out, "",
                arena_format(out->arena, "%s:%s", i ? "lacks" : "has", buffer_text(&lists[i])));
    }
    buffer_format(out, "%s\n", buffer_text(&reasons));
}

static const char *verdict_text(const CaseResult *result)
{
    return result->is_against && result->is_known ? "known" : verdict_name(result->verdict);
}

/* CLI-19 */
void conform_report_file(Buffer *out, const Pile *file, bool is_verbose)
{
    EACH(result, file->results) {
        if (is_verbose && (*result)->verdict != VERDICT_PASS)
            buffer_format(out, "%s (%s: %s)\n", result_heading(out->arena, *result),
                          (*result)->name, verdict_text(*result));
    }
    buffer_format(out, "%-4s %s passed=%zu failed=%zu unsupported=%zu not-applicable=%zu\n",
                  report_grade(file->counts[VERDICT_PASS], file->new_count), file->name,
                  file->counts[VERDICT_PASS], file->counts[VERDICT_FAIL],
                  file->counts[VERDICT_UNSUPPORTED], file->counts[VERDICT_NOT_APPLICABLE]);
}

static void append_difference(Buffer *out, const ConformSummary *summary, const CaseResult *result)
{
    buffer_format(out, "%s\n", result_heading(out->arena, result));
    BytesList lines =
        split_lines(out->arena, bytes_of_text(result->example ? result->example : ""));
    EACH(line, lines)
        buffer_format(out, "  |%s%.*s\n", line->size > 0 ? " " : "", BYTES_ARGUMENTS(*line));
    buffer_format(out, "%s  repeat: %s\n", result->details ? result->details : "",
                  result_repeat(out->arena, summary, result));
}

/* KIT-8 */
static void append_clause(Buffer *out, const ConformSummary *summary, const Pile *pile)
{
    Clause clause = clause_named(pile->name);
    if (pile_mark(pile)) {
        buffer_format(out, "\n%s (%s%s%s): %zu of %zu cases\n", pile->name, pile_mark(pile),
                      *clause.page ? ", " : "", clause.page, pile->new_count, pile->results.count);
        append_wrapped(out, "  ", clause.text);
    } else {
        buffer_append_byte(out, '\n');
    }
    append_difference(out, summary, pile->smallest);
    size_t named_count = 0;
    EACH(each, pile->results) {
        const CaseResult *other = *each;
        if (other->is_against && !other->is_known && other != pile->smallest &&
            named_count++ < MOST_OTHERS_NAMED)
            buffer_format(out, "  also %s: %s\n", other->id, other->reason);
    }
    if (named_count > MOST_OTHERS_NAMED)
        buffer_format(out, "  and %zu more, which --verbose names\n",
                      named_count - MOST_OTHERS_NAMED);
}

static void append_anomalies(Buffer *out, const ConformSummary *summary)
{
    buffer_append_text(out, "anomalies seen:");
    EACH(name, summary->anomalies)
        buffer_format(out, " %s", *name);
    buffer_format(out, "%s (judged as %s)\n", summary->anomalies.count > 0 ? "" : " none",
                  isolation_names().items[summary->options->kit.isolation]);
}

/* A file without cases has been reported in full by now. */
static bool is_of_files(const Pile *pile)
{
    return strcmp(pile->name, FILES_LEVEL) == 0;
}

void conform_report_summary(Buffer *out, const ConformSummary *summary)
{
    EACH(pile, summary->clauses) {
        if (pile->new_count > 0 && !is_of_files(pile))
            append_clause(out, summary, pile);
    }
    bool has_isolation = false;
    EACH(level, summary->levels) {
        if (is_of_files(level))
            continue;
        if (level == summary->levels.items)
            buffer_append_text(out, "\nlevel        pass   fail  unsupported  not applicable\n");
        const char *claim = summary_claim(summary, level);
        buffer_format(out, "%-10s %6zu %6zu %12zu %15zu%s%s\n", level->name,
                      level->counts[VERDICT_PASS], level->counts[VERDICT_FAIL],
                      level->counts[VERDICT_UNSUPPORTED], level->counts[VERDICT_NOT_APPLICABLE],
                      claim ? "  claim " : "", claim ? claim : "");
        has_isolation |= level_saw_transactions(level);
    }
    if (has_isolation)
        append_anomalies(out, summary);
    if (summary->all.known_count > 0)
        buffer_format(out, "known differences: %zu\n", summary->all.known_count);
    EACH(id, summary->mended)
        buffer_format(out, "known, but passes now: %s\n", *id);
    EACH(note, summary->notes)
        buffer_format(out, "%s\n", *note);
}

void conform_write_junit(Arena *arena, const ConformSummary *summary, FILE *file)
{
    Junit junit = {.cases = {.arena = arena}};
    EACH(each, summary->all.results) {
        const CaseResult *result = *each;
        Buffer clauses = {.arena = arena};
        EACH(clause, result->clauses)
            buffer_format(&clauses, "%s%s", clauses.size > 0 ? " " : "", *clause);
        JunitCase test = {.class_name = result->level,
                          .name = result->id,
                          .is_skipped = result->verdict != VERDICT_PASS,
                          .output = buffer_text(&clauses)};
        if (test.is_skipped)
            test.skip_reason = arena_format(arena, "%s: %s", verdict_text(result), result->reason);
        if (result->is_against && !result->is_known) {
            Buffer details = {.arena = arena};
            append_difference(&details, summary, result);
            test.failure = result_heading(arena, result);
            test.details = buffer_bytes(&details);
        }
        junit_add_case(&junit, arena, &test);
    }
    junit_write(&junit, file);
}

static json_t *json_of_texts(TextList texts)
{
    json_t *array = json_array();
    EACH(text, texts)
        json_array_append_new(array, json_string(*text));
    return array;
}

static json_t *json_of_pile(const Pile *pile)
{
    json_t *object = json_pack("{s:s*}", "name", pile->name);
    for (CaseVerdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(object, verdict_name(verdict),
                            json_integer((json_int_t)pile->counts[verdict]));
    json_object_update_new(object, json_pack("{s:I, s:I}", "known", (json_int_t)pile->known_count,
                                             "new", (json_int_t)pile->new_count));
    return object;
}

static json_t *json_of_result(Arena *arena, const ConformSummary *summary, const CaseResult *result)
{
    bool has_passed = result->verdict == VERDICT_PASS;
    return json_pack("{s:s, s:s, s:s, s:I, s:o, s:s, s:b, s:s*, s:s*, s:s*, s:s*, s:s*, s:s*}",
                     "id", result->id, "level", result->level, "path", result->path, "line",
                     (json_int_t)result->line, "clauses", json_of_texts(result->clauses), "verdict",
                     verdict_name(result->verdict), "known", result->is_known, "reason",
                     result->reason, "layout", result->layout, "anomaly", result->anomaly,
                     "example", result->example, "details", result->details, "repeat",
                     has_passed ? NULL : result_repeat(arena, summary, result));
}

static json_t *json_of_clauses(const ConformSummary *summary)
{
    json_t *clauses = json_array();
    EACH(pile, summary->clauses) {
        if (!pile_mark(pile))
            continue;
        Clause clause = clause_named(pile->name);
        json_t *object = json_of_pile(pile);
        json_object_update_new(object,
                               json_pack("{s:b, s:s, s:s, s:s*}", "required", clause.is_required,
                                         "page", clause.page, "text", clause.text, "smallest",
                                         pile->smallest ? pile->smallest->id : NULL));
        json_array_append_new(clauses, object);
    }
    return clauses;
}

void conform_write_json(Arena *arena, const ConformSummary *summary, FILE *file)
{
    json_t *needs = json_object();
    json_t *levels = json_array();
    json_t *cases = json_array();
    EACH(need, summary->needs->all) {
        if ((*need)->is_probed)
            json_object_set_new(needs, (*need)->name,
                                json_boolean((*need)->finding.verdict == VERDICT_PASS));
    }
    EACH(level, summary->levels) {
        json_t *object = json_of_pile(level);
        json_object_update_new(object, json_pack("{s:s*}", "claim", summary_claim(summary, level)));
        json_array_append_new(levels, object);
    }
    EACH(result, summary->all.results)
        json_array_append_new(cases, json_of_result(arena, summary, *result));
    json_t *report = json_pack(
        "{s:s, s:s, s:o, s:o, s:o, s:s, s:o, s:o, s:o, s:o}", "version", ORRERY_VERSION, "target",
        summary->target, "totals", json_of_pile(&summary->all), "needs", needs, "levels", levels,
        "isolation", isolation_names().items[summary->options->kit.isolation], "anomalies",
        json_of_texts(summary->anomalies), "notes", json_of_texts(summary->notes), "clauses",
        json_of_clauses(summary), "cases", cases);
    ASSERT(report);
    (void)json_dumpf(report, file, JSON_INDENT(1));
    (void)fputc('\n', file);
    json_decref(report);
}
