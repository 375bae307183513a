/* The HTML report: one page with no script, that asks the network for nothing. */
#include "cli/conform_report.h"

#include "cli/junit.h"
#include "harness/script/words.h"

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>Conformance report</title>\n<style>\n"
    ":root { color-scheme: light dark; --line: #8884; --good: #1a7f37; --bad: #cf222e; "
    "--dim: #666 }\n"
    "@media (prefers-color-scheme: dark) { :root { --good: #56d364; --bad: #ff7b72; --dim: #aaa } "
    "}\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; "
    "padding: 0 1rem; overflow-wrap: anywhere }\n"
    "table { border-collapse: collapse }\n"
    "th, td { padding: .2rem .8rem; border-bottom: 1px solid var(--line); text-align: right }\n"
    "th:first-child, td:last-child, th:last-child { text-align: left }\n"
    "pre { background: #8882; padding: .6rem; overflow-x: auto; font-size: 13px }\n"
    "details { border-bottom: 1px solid var(--line); padding: .3rem 0 }\n"
    "details details { border: 0; margin-left: 1.2rem; padding: .1rem 0 }\n"
    "summary { cursor: pointer }\n"
    "summary b { display: inline-block; min-width: 8rem }\n"
    "p { margin: .5rem 0 }\n"
    ".good { color: var(--good) } .bad { color: var(--bad) } .dim { color: var(--dim) }\n"
    "</style>\n<h1>Conformance report</h1>\n";

/* KIT-10: all that is not a literal of this file goes through here. */
static void put(Buffer *page, const char *before, const char *text, const char *after)
{
    buffer_append_text(page, before);
    append_markup_text(page, page->arena, bytes_of_text(text));
    buffer_append_text(page, after);
}

static void put_list(Buffer *page, const char *title, TextList texts)
{
    put(page, "<p><b>", title, ":</b> ");
    EACH(text, texts)
        put(page, text == texts.items ? "" : ", ", *text, "");
    buffer_append_text(page, texts.count > 0 ? "</p>\n" : "none</p>\n");
}

static void put_overview(Buffer *page, const ConformSummary *summary)
{
    put(page, "<p>", summary->target, "</p>\n");
    buffer_append_text(page, "<table>\n<tr><th>Level<th>Pass<th>Fail<th>Unsupported"
                             "<th>Not applicable<th>Known<th>Claim\n");
    bool has_isolation = false;
    EACH(level, summary->levels) {
        const char *claim = summary_claim(summary, level);
        put(page, "<tr><th>", level->name, "");
        buffer_format(page, "<td>%zu<td%s>%zu<td>%zu<td>%zu<td>%zu", level->counts[VERDICT_PASS],
                      level->new_count > 0 ? " class=\"bad\"" : "", level->counts[VERDICT_FAIL],
                      level->counts[VERDICT_UNSUPPORTED], level->counts[VERDICT_NOT_APPLICABLE],
                      level->known_count);
        put(page, "<td>", claim ? claim : "", "\n");
        has_isolation |= level_saw_transactions(level);
    }
    buffer_append_text(page, "</table>\n");
    if (has_isolation)
        put_list(page,
                 arena_format(page->arena, "Anomalies seen, judged as %s",
                              isolation_names().items[summary->options->kit.isolation]),
                 summary->anomalies);
    TextList lacking = {0};
    EACH(need, summary->needs->all) {
        if ((*need)->finding.verdict != VERDICT_PASS)
            APPEND(page->arena, &lacking, (*need)->name);
    }
    put_list(page, "Needs that the target lacks", lacking);
    EACH(note, summary->notes)
        put(page, "<p>", *note, "</p>\n");
}

static void put_result(Buffer *page, const ConformSummary *summary, const CaseResult *result,
                       bool is_open)
{
    Arena *arena = page->arena;
    buffer_format(page, "<details%s><summary><span class=\"%s\">", is_open ? " open" : "",
                  result->is_against && !result->is_known ? "bad" : "dim");
    put(page, "", verdict_name(result->verdict),
        result->is_known ? " (known)</span> " : "</span> ");
    put(page, "", result->id, "</summary>\n");
    put(page, "<p>", result_heading(arena, result), "</p>\n");
    if (result->example)
        put(page, "<pre>", result->example, "</pre>\n");
    if (result->details && *result->details)
        put(page, "<pre>", result->details, "</pre>\n");
    put(page, "<p class=\"dim\">Repeat: <code>", result_repeat(arena, summary, result),
        "</code></p></details>\n");
}

static void put_clause_text(Buffer *page, Clause clause)
{
    buffer_append_text(page, "<p>");
    bool is_code = false;
    for (Bytes rest = bytes_of_text(clause.text); rest.size > 0; is_code = !is_code)
        put(page, is_code ? "<code>" : "", bytes_to_text(page->arena, take_until(&rest, '`')),
            is_code ? "</code>" : "");
    put(page, " <span class=\"dim\">", clause.page, "</span></p>\n");
}

static void put_clause(Buffer *page, const ConformSummary *summary, const Pile *pile)
{
    const char *mark = pile_mark(pile);
    put(page, "<details id=\"", pile->name, pile->new_count > 0 ? "\" open>" : "\">");
    put(page, "<summary><b>", pile->name, "</b>");
    for (CaseVerdict verdict = VERDICT_COUNT; verdict-- > 0;) {
        const char *tone = verdict == VERDICT_FAIL   ? "bad"
                           : verdict == VERDICT_PASS ? "good"
                                                     : "dim";
        if (pile->counts[verdict] > 0)
            buffer_format(page, " <span class=\"%s\">%zu %s</span> &middot;", tone,
                          pile->counts[verdict], verdict_name(verdict));
    }
    put(page, " <span class=\"dim\">", mark ? mark : "no clause", "</span></summary>\n");
    put_clause_text(page, clause_named(pile->name));
    if (pile->smallest)
        put_result(page, summary, pile->smallest, true);
    TextList passed = {0};
    EACH(result, pile->results) {
        if ((*result)->verdict == VERDICT_PASS)
            APPEND(page->arena, &passed, (*result)->id);
        else if (*result != pile->smallest)
            put_result(page, summary, *result, false);
    }
    if (passed.count > 0)
        put_list(page, "Passed", passed);
    buffer_append_text(page, "</details>\n");
}

typedef enum Chapter {
    CHAPTER_FAILED,
    CHAPTER_INCOMPLETE,
    CHAPTER_PASSED,
    CHAPTER_COUNT,
} Chapter;

static Chapter chapter_of(const Pile *pile)
{
    if (pile->new_count + pile->known_count > 0)
        return CHAPTER_FAILED;
    return pile->counts[VERDICT_PASS] == pile->results.count ? CHAPTER_PASSED : CHAPTER_INCOMPLETE;
}

void conform_write_page(Arena *arena, const ConformSummary *summary, FILE *file)
{
    static const char *const titles[CHAPTER_COUNT] = {
        "Clauses that fail", "Clauses that are not shown in full", "Clauses that pass"};
    Buffer page = {.arena = arena};
    buffer_append_text(&page, head);
    put_overview(&page, summary);
    for (Chapter chapter = 0; chapter < CHAPTER_COUNT; chapter++) {
        size_t count = 0;
        EACH(pile, summary->clauses) {
            if (chapter_of(pile) != chapter)
                continue;
            if (count++ == 0)
                put(&page, "<h2>", titles[chapter], "</h2>\n");
            put_clause(&page, summary, pile);
        }
    }
    buffer_append_text(&page, "</html>\n");
    (void)fwrite(page.data, 1, page.size, file);
}
