#include "cli/junit.h"

#include <inttypes.h>

#include "cli/report.h"
#include "harness/script/words.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static const char *const entities[128] = {
    ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\t'] = "\t", ['\n'] = "\n",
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
static void append_escaped(Buffer *xml, Arena *scratch, Bytes text)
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

static void append_failure(Buffer *xml, Arena *scratch, const TestOptions *options,
                           const TestRun *run)
{
    Buffer heading = {.arena = scratch};
    EACH(finding, run->findings) {
        if (finding->judgement.grade == GRADE_FAILED && heading.size == 0)
            report_heading(&heading, run->script, finding);
    }

    TestOptions quiet = *options;
    quiet.is_verbose = false;
    ReportBudget budget = report_budget(&quiet);
    Buffer findings = {.arena = scratch};
    report_findings(&findings, &quiet, run, &budget);

    buffer_append_text(xml, "      <failure message=\"");
    append_escaped(xml, scratch, buffer_bytes(&heading));
    buffer_append_text(xml, "\">");
    append_escaped(xml, scratch, buffer_bytes(&findings));
    buffer_append_text(xml, "</failure>\n");
}

void junit_add(Junit *junit, Arena *scratch, const TestOptions *options, const TestRun *run)
{
    Buffer *xml = &junit->cases;
    junit->case_count++;
    buffer_append_text(xml, "    <testcase classname=\"");
    append_escaped(xml, scratch, bytes_of_text(run->script->path));
    buffer_format(xml, "\" name=\"seed %" PRIu64 "\">\n", run->options.seed);

    if (run->tally.failed > 0) {
        junit->failure_count++;
        append_failure(xml, scratch, options, run);
    } else if (run->tally.passed == 0) {
        junit->skip_count++;
        buffer_append_text(xml, "      <skipped/>\n");
    }

    Buffer line = {.arena = scratch};
    report_run_line(&line, run);
    buffer_append_text(xml, "      <system-out>");
    append_escaped(xml, scratch, buffer_bytes(&line));
    buffer_append_text(xml, "</system-out>\n    </testcase>\n");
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
