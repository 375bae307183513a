#include "cli/vectors_report.h"

#include "cli/junit.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"
#include "harness/trace/json_stream.h"

enum {
    MOST_FAILURES_IN_FULL = 3 /* of a family */
};

static const char *heading_of(Arena *arena, const Graded *graded)
{
    const TestVector *vector = graded->vector;
    const char *line =
        arena_format(arena, "%s:%zu: %s %s (%s)%s%s", vector->path, vector->line,
                     grade_names[graded->grade], vector->name, vector->clause,
                     graded->reason ? ": " : "", graded->reason ? graded->reason : "");
    return display_text(arena, bytes_of_text(line));
}

static const char *details_of(const VectorReport *report, const Graded *graded)
{
    const TestVector *vector = graded->vector;
    Buffer text = {.arena = report->arena};
    if (graded->request)
        buffer_format(&text, "  request:  %s\n  expected: %s\n", graded->request,
                      json_text(report->arena, vector->expect));
    if (graded->answer)
        buffer_format(&text, "  actual:   %s\n", graded->answer);
    buffer_append_text(&text, "  repeat:   ");
    append_shell_word(&text, report->program);
    buffer_append_text(&text, " vectors ");
    append_shell_word(&text, vector->path);
    buffer_append_text(&text, " --name ");
    append_shell_word(&text, vector->name);
    buffer_format(&text, "%s --", report->options);
    EACH(word, report->adapter) {
        buffer_append_byte(&text, ' ');
        append_shell_word(&text, *word);
    }
    return buffer_text(&text);
}

/* VECTOR-5 */
void vector_report_add(VectorReport *report, Graded graded)
{
    APPEND(report->arena, &report->results, graded);
    size_t count = ++report->counts[graded.vector->family][graded.grade];
    bool is_wrong = graded.grade == GRADE_FAIL || graded.grade == GRADE_DIFFERS;
    if (is_wrong || report->is_verbose)
        (void)puts(heading_of(report->arena, &graded));
    if (is_wrong &&
        (report->is_verbose || (graded.grade == GRADE_FAIL && count <= MOST_FAILURES_IN_FULL)))
        (void)puts(details_of(report, &graded));
    (void)fflush(stdout);
}

size_t vector_report_total(const VectorReport *report, VectorGrade grade)
{
    size_t total = 0;
    for (Family family = 0; family < FAMILY_COUNT; family++)
        total += report->counts[family][grade];
    return total;
}

static size_t count_skipped(const VectorReport *report)
{
    return vector_report_total(report, GRADE_UNSUPPORTED) +
           vector_report_total(report, GRADE_DIFFERS);
}

void vector_report_print_summary(const VectorReport *report)
{
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        const size_t *counts = report->counts[family];
        (void)printf("%-15s", family_names[family]);
        for (VectorGrade grade = 0; grade < GRADE_COUNT; grade++)
            (void)printf(" %s=%zu", grade_names[grade], counts[grade]);
        (void)putchar('\n');
    }
    (void)printf("%zu passed, %zu failed, %zu skipped\n", vector_report_total(report, GRADE_PASS),
                 vector_report_total(report, GRADE_FAIL), count_skipped(report));
    (void)fflush(stdout);
}

void vector_report_write_junit(const VectorReport *report, FILE *file)
{
    Junit junit = {.cases = {.arena = report->arena}};
    EACH(graded, report->results) {
        JunitCase test = {.class_name = graded->vector->path,
                          .name = graded->vector->name,
                          .is_skipped = graded->grade != GRADE_PASS,
                          .output = heading_of(report->arena, graded)};
        if (graded->grade == GRADE_FAIL) {
            test.failure = test.output;
            test.details = bytes_of_text(details_of(report, graded));
        }
        junit_add_case(&junit, report->arena, &test);
    }
    junit_write(&junit, file);
}

void vector_report_write_json(const VectorReport *report, FILE *file)
{
    json_t *results = json_array();
    EACH(graded, report->results) {
        const TestVector *vector = graded->vector;
        bool is_wrong = graded->grade == GRADE_FAIL || graded->grade == GRADE_DIFFERS;
        json_array_append_new(
            results,
            json_pack("{ss sI ss ss ss sb ss ss* ss* ss*}", "file",
                      display_text(report->arena, bytes_of_text(vector->path)), "line",
                      (json_int_t)vector->line, "name", vector->name, "family",
                      family_names[vector->family], "spec", vector->clause, "own_choice",
                      vector->is_own_choice, "verdict", grade_names[graded->grade], "reason",
                      graded->reason, "request", is_wrong ? graded->request : NULL, "answer",
                      is_wrong ? graded->answer : NULL));
    }
    json_t *whole =
        json_pack("{sI sI sI so}", "passed", (json_int_t)vector_report_total(report, GRADE_PASS),
                  "failed", (json_int_t)vector_report_total(report, GRADE_FAIL), "skipped",
                  (json_int_t)count_skipped(report), "vectors", results);
    (void)json_dumpf(whole, file, JSON_INDENT(1));
    (void)fputc('\n', file);
    json_decref(whole);
}
