#include "cli/junit.h"

#include <inttypes.h>

#include "cli/report.h"
#include "harness/script/words.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static const char *const entities[128] = {
    ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;",   ['"'] = "&quot;",
    ['\t'] = "\t",   ['\n'] = "\n",  ['\r'] = "&#13;",
};

/* The size of the first character, or 0 if it is not UTF-8 or XML forbids it. */
static size_t xml_character_size(Arena *scratch, Bytes text)
{
    uint8_t first = text.data[0];
    if (first < 0x80)
        return first >= ' ';

    size_t size = 2 + (first >= 0xe0) + (first >= 0xf0);
    Bytes character = {text.data, MIN(size, text.size)};
    bool is_forbidden =
        bytes_are_text(character, "\xef\xbf\xbe") || bytes_are_text(character, "\xef\xbf\xbf");
    return is_forbidden || text_validate(scratch, character) ? 0 : size;
}

/* CLI-14 */
void append_markup_text(Buffer *xml, Arena *scratch, Bytes text)
{
    while (text.size > 0) {
        const char *entity = text.data[0] < COUNT_OF(entities) ? entities[text.data[0]] : NULL;
        size_t size = xml_character_size(scratch, text);
        if (entity || size == 0)
            buffer_append_text(xml, entity ? entity : REPLACEMENT_CHARACTER);
        else
            buffer_append(xml, (Bytes){text.data, size});
        text = bytes_after(text, MAX(size, 1));
    }
}

static void append_between(Buffer *xml, Arena *scratch, const char *before, const char *text,
                           const char *after)
{
    buffer_append_text(xml, before);
    append_markup_text(xml, scratch, bytes_of_text(text));
    buffer_append_text(xml, after);
}

void junit_add_case(Junit *junit, Arena *scratch, const JunitCase *test)
{
    Buffer *xml = &junit->cases;
    junit->case_count++;
    append_between(xml, scratch, "    <testcase classname=\"", test->class_name, "\"");
    append_between(xml, scratch, " name=\"", test->name, "\">\n");
    if (test->failure) {
        junit->failure_count++;
        append_between(xml, scratch, "      <failure message=\"", test->failure, "\">");
        append_markup_text(xml, scratch, test->details);
        buffer_append_text(xml, "</failure>\n");
    } else if (test->is_skipped) {
        junit->skip_count++;
        if (test->skip_reason)
            append_between(xml, scratch, "      <skipped message=\"", test->skip_reason, "\"/>\n");
        else
            buffer_append_text(xml, "      <skipped/>\n");
    }
    append_between(xml, scratch, "      <system-out>", test->output,
                   "</system-out>\n    </testcase>\n");
}

static void describe_failure(JunitCase *test, Arena *scratch, const TestOptions *options,
                             const TestRun *run)
{
    Buffer heading = {.arena = scratch};
    report_heading(&heading, run->script, test_run_failure(run));
    test->failure = buffer_text(&heading);

    TestOptions quiet = *options;
    quiet.is_verbose = false;
    ReportBudget budget = report_budget(&quiet);
    Buffer findings = {.arena = scratch};
    report_findings(&findings, &quiet, run, &budget);
    test->details = buffer_bytes(&findings);
}

void junit_add(Junit *junit, Arena *scratch, const TestOptions *options, const TestRun *run)
{
    Buffer line = {.arena = scratch};
    report_run_line(&line, run);
    JunitCase test = {.class_name = run->script->path,
                      .name = arena_format(scratch, "seed %" PRIu64, run->options.seed),
                      .is_skipped = run->tally.passed == 0,
                      .output = buffer_text(&line)};
    if (run->tally.failed > 0)
        describe_failure(&test, scratch, options, run);
    junit_add_case(junit, scratch, &test);
}

void junit_write(const Junit *junit, FILE *file)
{
    (void)fprintf(file,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<testsuites>\n"
                  "  <testsuite name=\"orrery\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
                  "skipped=\"%zu\">\n",
                  junit->case_count, junit->failure_count, junit->skip_count);
    (void)fwrite(junit->cases.data, 1, junit->cases.size, file);
    (void)fputs("  </testsuite>\n</testsuites>\n", file);
}
