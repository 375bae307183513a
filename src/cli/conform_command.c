#include "cli/conform_command.h"

#include <inttypes.h>
#include <string.h>

#include "cli/conform_report.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "cli/test_files.h"
#include "harness/conform/conform.h"
#include "harness/conform/interrupt.h"
#include "harness/conform/known.h"
#include "harness/script/files.h"
#include "harness/script/words.h"
#include "harness/trace/display.h"

const char conform_command_help[] =
    "Usage: orrery conform URL [PATH...] [OPTION...]\n"
    "\n"
    "Runs the conformance suite, or the given test files, on another server, and says clause by\n"
    "clause where it differs. URL is a libpq connection string, and the PG* variables supply what\n"
    "it leaves out. Cases run in a scratch database, else a schema, else in tables with a random\n"
    "prefix, which are removed afterwards. A test file without cases needs a superuser.\n"
    "\n"
    "Options:\n"
    "  --level L,...       claim levels: run only those, and fail on what is unsupported; all, or\n"
    "                      types, queries, writes, errors, catalog, staleness, wire, isolation\n"
    "  --case NAME         run only this case; may be repeated\n"
    "  --strict            require Orrery's own choices too\n"
    "  --isolation LEVEL   serializable (default), repeatable-read or read-committed\n"
    "  --profile NAME      run under each layout of orrery, postgresql, cockroachdb or a file\n"
    "  --layout NAME       only under this one\n"
    "  --known FILE        differences that do not fail the run\n"
    "  --write-known FILE  write such a file\n"
    "  --junit FILE, --json FILE, --html FILE    write a report; - is standard output\n"
    "  --timeout TIME      how long to wait for a statement, or for a restart (default 60s)\n"
    "  -v, --verbose       name all that did not pass, with the reason\n"
    "  -h, --help          show this help\n"
    "\n"
    "Exit status: 0 all held, 1 something failed, 2 wrong call, no server or nothing checked.\n"
    "\n"
    "Examples:\n"
    "  orrery conform postgresql://me@localhost:5432/mine --html report.html\n"
    "  orrery conform 'host=localhost port=26257' --level types,queries --known known.txt\n";

static ConformWriter *const writers[] = {conform_write_junit, conform_write_json,
                                         conform_write_page};

typedef struct Check {
    ConformOptions options;
    Kit kit;
    ConformSummary summary;
    Map known;
    ScriptList whole_files;
    ScriptList case_files;
    Output outputs[COUNT_OF(writers)];
    Conformance total; /* a case counts as one record */
    bool has_run_any;
    bool has_lost_target;
    Progress progress;
} Check;

/* CLI-9 */
static void show_progress(void *progress, const Script *script, const char *step, size_t number,
                          size_t count)
{
    progress_show(progress, "%s %zu of %zu: %s", step, number, count, script->path);
}

/* CLI-19 */
static Buffer describe_file(Arena *arena, const Check *check, const Script *script,
                            const Conformance *file)
{
    Buffer out = {.arena = arena};
    EACH(finding, file->findings) {
        if (finding->judgement.grade == GRADE_FAILED) {
            report_failure_with(&out, script, finding,
                                conform_options_repeat(arena, &check->options, script->path, NULL));
        } else if (check->options.is_verbose) {
            report_heading(&out, script, finding);
            buffer_append_byte(&out, '\n');
        }
    }
    buffer_format(&out,
                  "%-4s %s passed=%" PRIu64 " failed=%" PRIu64 " skipped=%" PRIu64
                  " passed-over=%" PRIu64 "\n",
                  report_grade(file->passed, file->failed), script->path, file->passed,
                  file->failed, file->skipped, file->passed_over);
    return out;
}

static void note_file(Arena *arena, Check *check, const Script *script, const Conformance *file)
{
    Buffer out = describe_file(arena, check, script, file);
    const char *path = text_for_report(check->kit.arena, script->path);
    CaseResult result = {path, .level = FILES_LEVEL, .path = path, .line = 1,
                         .is_known = map_get(&check->known, bytes_of_text(path))};
    if (file->failed > 0) {
        result.verdict = VERDICT_FAIL;
        result.reason = "some of the file's records failed";
        result.details = text_for_report(check->kit.arena, buffer_text(&out));
        result.is_against = true;
    } else if (file->passed == 0) {
        result.verdict = VERDICT_NOT_APPLICABLE;
        result.reason = "none of the file's records is for another engine";
    }
    APPEND(check->kit.arena, &check->kit.results, result);
    terminal_print(bytes_of_text(text_for_report(arena, buffer_text(&out))));
    check->total.passed += file->passed;
    check->total.failed += result.is_known ? 0 : file->failed;
    check->total.skipped += file->skipped + (result.is_known ? file->failed : 0);
    check->has_run_any |= file->passed + file->failed > file->arranged;
}

static Error *run_whole_files(Arena *arena, Check *check)
{
    Scratch *scratch = NULL;
    TRY(scratch_open(arena, &check->options.target, &scratch));
    Arena *file_arena = arena_create_child(arena);
    Error *error = NULL;
    for (size_t i = 0; i < check->whole_files.count && !error; i++) {
        arena_reset(file_arena);
        Conformance file;
        error = conform_script(file_arena, scratch, &check->whole_files.items[i],
                               check->kit.onlooker, &file);
        progress_clear(&check->progress);
        if (!error || file.failed > 0)
            note_file(file_arena, check, &check->whole_files.items[i], &file);
    }
    scratch_close(scratch);
    return error;
}

/* KIT-9: takes in the results from `first` on. */
static Pile note_cases(Arena *arena, Check *check, size_t first)
{
    Pile pile = {0};
    for (size_t i = first; i < check->kit.results.count; i++) {
        CaseResult *result = &check->kit.results.items[i];
        result->is_known = map_get(&check->known, bytes_of_text(result->id));
        pile_add(&pile, arena, result);
        check->has_run_any |= result->verdict == VERDICT_PASS || result->verdict == VERDICT_FAIL;
    }
    check->total.passed += pile.counts[VERDICT_PASS];
    check->total.failed += pile.new_count;
    check->total.skipped += pile.results.count - pile.counts[VERDICT_PASS] - pile.new_count;
    return pile;
}

static Error *examine(Arena *arena, Check *check)
{
    Kit *kit = &check->kit;
    check->summary.target = text_for_report(
        arena, arena_format(arena, "%s (version %s), in %s", check->options.target.printable,
                            *site_version(kit->site) ? site_version(kit->site) : "unknown",
                            site_description(kit->site)));
    size_t first = kit->results.count;
    EACH(script, check->case_files) {
        progress_show(&check->progress, "probing: %s", script->path);
        kit_probe(kit, script);
    }
    progress_clear(&check->progress);
    note_cases(arena, check, first);
    Buffer out = {.arena = arena};
    buffer_format(&out, "target: %s\n", check->summary.target);
    conform_report_needs(&out, &kit->needs, check->options.is_verbose);
    for (size_t i = 0; i < check->case_files.count && !interrupt_is_pending(); i++) {
        terminal_print(buffer_bytes(&out));
        out.size = 0;
        first = kit->results.count;
        Error *error = kit_run(kit, &check->case_files.items[i]);
        progress_clear(&check->progress);
        TRY(error);
        Pile file = note_cases(arena, check, first);
        file.name = check->case_files.items[i].path;
        if (file.results.count > 0)
            conform_report_file(&out, &file, check->options.is_verbose);
    }
    if (!interrupt_is_pending())
        terminal_print(buffer_bytes(&out));
    return NULL;
}

static void add_note(Arena *arena, Check *check, const char *note)
{
    APPEND(arena, &check->summary.notes, text_for_report(arena, note));
}

/* KIT-5, KIT-11 */
static void note_circumstances(Arena *arena, Check *check)
{
    const Profile *profile = &check->kit.options.profile;
    if (profile->is_untried)
        add_note(arena, check, "This profile has not been tried against a server.");
    EACH(layout, profile->layouts) {
        if (layout->table_sql.count > 0)
            add_note(arena, check,
                     arena_format(arena, "layout %s: %zu tables placed, %zu refused%s%s",
                                  layout->name, layout->placed_count, layout->refused_count,
                                  layout->refusal ? ", last with: " : "",
                                  layout->refusal ? layout->refusal : ""));
    }
    const Error *loss = examiner_loss(check->kit.examiner);
    check->has_lost_target = loss;
    if (loss)
        add_note(arena, check,
                 arena_format(arena, "The target did not come back, so the rest was not run: %s",
                              loss->message));
}

static Error *expect_layouts_used(Arena *arena, const Profile *profile)
{
    EACH(layout, profile->layouts) {
        if (layout->refused_count > 0 && layout->placed_count == 0)
            return WRONG_CALL(arena, "the target refuses the layout \"%s\" for every table",
                              layout->name);
    }
    return NULL;
}

/* KIT-3: a signal ends the process here, once the target is as it was. */
static Error *run_cases(Arena *arena, Check *check)
{
    Kit *kit = &check->kit;
    interrupts_defer();
    Error *error = site_open(arena, &check->options.target, &kit->site);
    if (!error) {
        kit->examiner = examiner_create(arena, kit->site, kit->options.isolation);
        error = examine(arena, check);
        note_circumstances(arena, check);
        examiner_close(kit->examiner);
        const Error *leftovers = site_close(kit->site, arena);
        if (leftovers)
            (void)fprintf(stderr, "orrery: %s\n", text_for_report(arena, leftovers->message));
    }
    interrupts_resume();
    return error;
}

/* Two cases of one id could not be told apart in a report, or among known differences. */
static Error *check_ids(Arena *arena, const Check *check)
{
    Map paths = {.arena = arena};
    TextList names = {0};
    EACH(script, check->case_files) {
        SectionList chosen = kit_choose(&check->kit, arena, script);
        EACH(section, chosen) {
            const char *id = case_id(arena, script, *section);
            const char *other = map_get(&paths, bytes_of_text(id));
            if (other)
                return WRONG_CALL(arena, "%s and %s both have the case %s", other, script->path,
                                  id);
            map_put(&paths, bytes_of_text(id), (void *)script->path);
            APPEND(arena, &names, (*section)->name);
        }
    }
    EACH(name, check->kit.options.names) {
        if (!texts_include(names, *name) && !map_get(&paths, bytes_of_text(*name)))
            return WRONG_CALL(arena, "no case is called \"%s\"", *name);
    }
    return NULL;
}

static Error *sort_files(Arena *arena, Check *check, ScriptList scripts)
{
    EACH(script, scripts) {
        if (script_sections(arena, script).count > 0)
            APPEND(arena, &check->case_files, *script);
        else if (check->kit.options.names.count == 0)
            APPEND(arena, &check->whole_files, *script);
    }
    if (check->case_files.count > 0)
        TRY(needs_read(arena, &check->kit.needs));
    EACH(script, check->case_files)
        needs_add(&check->kit.needs, script);
    EACH(script, check->case_files)
        TRY(needs_check(&check->kit.needs, arena, script));
    return check_ids(arena, check);
}

static Error *report(Arena *arena, Check *check)
{
    Buffer out = {.arena = arena};
    summary_count(&check->summary, arena, check->kit.results);
    conform_report_summary(&out, &check->summary);
    buffer_format(&out, "%" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64 " skipped\n",
                  check->total.passed, check->total.failed, check->total.skipped);
    terminal_print(buffer_bytes(&out));
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (check->outputs[i].file)
            writers[i](arena, &check->summary, check->outputs[i].file);
    }
    if (!check->has_run_any) /* KIT-2 */
        return WRONG_CALL(arena, "no record was checked: each was skipped, unsupported or not "
                                 "applicable, which --verbose explains");
    if (check->options.known.next_path)
        TRY(file_replace(arena, check->options.known.next_path,
                         known_text(arena, "conform", &check->known, check->kit.results)));
    return expect_layouts_used(arena, &check->kit.options.profile);
}

static Error *run_check(Arena *arena, Check *check)
{
    const ConformOptions *options = &check->options;
    ScriptList scripts = {0};
    check->kit =
        (Kit){arena, .options = options->kit, .onlooker = {show_progress, &check->progress}};
    check->summary = (ConformSummary){options, text_for_report(arena, options->target.printable),
                                      .needs = &check->kit.needs};
    check->outputs[0] = (Output){"--junit", .path = options->junit_path};
    check->outputs[1] = (Output){"--json", .path = options->json_path};
    check->outputs[2] = (Output){"--html", .path = options->html_path};
    TRY(scripts_read(arena, options->paths, script_read_for_target, DEFAULT_NODE_COUNT, &scripts));
    TRY(sort_files(arena, check, scripts));
    TextList inputs = paths_read_by(arena, scripts);
    if (options->profile_path)
        APPEND(arena, &inputs, options->profile_path);
    TRY(known_files_open(arena, options->known, inputs, check->outputs, COUNT_OF(check->outputs),
                         &check->known));
    TRY(outputs_open(arena, inputs, check->outputs, COUNT_OF(check->outputs)));
    if (check->whole_files.count > 0)
        TRY(run_whole_files(arena, check));
    if (check->case_files.count > 0)
        TRY(run_cases(arena, check));
    return report(arena, check);
}

ExitStatus conform_command_run(Arena *arena, const Invocation *invocation)
{
    Check check = {.known = {.arena = arena}, .progress = progress_start()};
    const Error *error = conform_options_parse(arena, invocation, &check.options);
    if (error)
        return command_refuse_call("conform", error);
    if (check.options.wants_help) {
        (void)fputs(conform_command_help, stdout);
        return STATUS_ALL_HELD;
    }
    error = run_check(arena, &check);
    const Error *closing_error = outputs_close(arena, check.outputs, COUNT_OF(check.outputs));
    error = error ? error : closing_error;
    if (error)
        return command_refuse(
            error_new(arena, error->sqlstate, "%s", text_for_report(arena, error->message)));
    return check.total.failed > 0 || check.has_lost_target ? STATUS_SOMETHING_FAILED
                                                           : STATUS_ALL_HELD;
}
