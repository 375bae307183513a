#include "cli/conform_command.h"

#include <inttypes.h>
#include <string.h>

#include "cli/options.h"
#include "cli/report.h"
#include "cli/test_files.h"
#include "harness/conform/conform.h"
#include "harness/script/words.h"

const char conform_command_help[] =
    "Usage: orrery conform URL PATH... [OPTION...]\n"
    "\n"
    "Runs the SQL of each test file on another server, and compares its answers with the file's.\n"
    "Directives about Orrery itself are passed over, and records under \"onlyif orrery\" skipped.\n"
    "\n"
    "URL is a libpq connection string for a superuser. The PG* variables supply what it leaves\n"
    "out. Each file gets a scratch database and role, which are removed afterwards.\n"
    "\n"
    "Options:\n"
    "  --timeout S      seconds to wait for one statement (default 60)\n"
    "  -v, --verbose    name every skipped record, with its reason\n"
    "  -h, --help       show this help\n"
    "\n"
    "Exit status: 0 all held, 1 something failed, 2 wrong call, unreadable input or no server.\n"
    "\n"
    "Examples:\n"
    "  orrery conform postgresql://postgres@localhost/postgres a.test\n"
    "  tools/with_postgres.sh build/orrery conform postgresql:// testdata\n";

enum {
    DEFAULT_TIMEOUT_SECONDS = 60,
    LONGEST_TIMEOUT_SECONDS = 24 * 60 * 60,
};

typedef struct Check {
    const char *program;
    Target target;
    TextList paths;
    bool is_verbose;
    bool wants_help;
    Conformance total;
} Check;

static Error *parse_arguments(Arena *arena, const Invocation *invocation, Check *check)
{
    uint64_t timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    const Option table[] = {
        {"--timeout", .number = &timeout_seconds, 1, LONGEST_TIMEOUT_SECONDS},
        {"--verbose", 'v', .is_given = &check->is_verbose},
        {"--help", 'h', .is_given = &check->wants_help},
    };
    TRY(options_parse(arena, invocation, table, COUNT_OF(table), &check->paths));
    if (check->wants_help)
        return NULL;
    if (check->paths.count < 2)
        return WRONG_CALL(arena, "conform needs a URL, and then a file or a directory to run");

    TRY(target_parse(arena, check->paths.items[0], (unsigned)timeout_seconds, &check->target));
    REMOVE_AT(check->paths, 0);
    EACH(path, check->paths) { /* CONFORM-2: a missing file would be named. */
        if (strstr(*path, "://") || strstr(*path, "password="))
            return WRONG_CALL(arena, "the URL must be one argument; put it in quotes");
    }
    return NULL;
}

static const char *repeat_command(Arena *arena, const Check *check, const Script *script)
{
    Buffer command = {.arena = arena};
    append_shell_word(&command, check->program);
    buffer_append_text(&command, " conform ");
    append_shell_word(&command, check->target.printable);
    buffer_append_text(&command, script->path[0] == '-' ? " ./" : " ");
    append_shell_word(&command, script->path);
    return buffer_text(&command);
}

/* CLI-19 */
static void print_file(Arena *arena, const Check *check, const Script *script,
                       const Conformance *file)
{
    Buffer out = {.arena = arena};
    EACH(finding, file->findings) {
        if (finding->judgement.grade == GRADE_FAILED) {
            report_failure_with(&out, script, finding, repeat_command(arena, check, script));
        } else if (check->is_verbose) {
            report_heading(&out, script, finding);
            buffer_append_byte(&out, '\n');
        }
    }
    buffer_format(&out,
                  "%-4s %s passed=%" PRIu64 " failed=%" PRIu64 " skipped=%" PRIu64
                  " passed-over=%" PRIu64 "\n",
                  report_grade(file->passed, file->failed), script->path, file->passed,
                  file->failed, file->skipped, file->passed_over);
    (void)fwrite(out.data, 1, out.size, stdout);
    (void)fflush(stdout);
}

static Error *check_files(Arena *arena, Check *check, Scratch *scratch, ScriptList scripts)
{
    Arena *file_arena = arena_create_child(arena);
    EACH(script, scripts) {
        arena_reset(file_arena);
        Conformance file;
        Error *error = conform_script(file_arena, &check->target, scratch, script, &file);
        if (!error || file.failed > 0)
            print_file(file_arena, check, script, &file);
        TRY(error);
        check->total.passed += file.passed;
        check->total.failed += file.failed;
        check->total.skipped += file.skipped;
    }
    return report_totals(arena, check->total.passed, check->total.failed, check->total.skipped);
}

static Error *run_check(Arena *arena, Check *check)
{
    ScriptList scripts = {0};
    TRY(scripts_read(arena, check->paths, script_read_for_target, DEFAULT_NODE_COUNT, &scripts));
    Scratch *scratch = NULL;
    TRY(scratch_open(arena, &check->target, &scratch));
    Error *error = check_files(arena, check, scratch, scripts);
    scratch_close(scratch);
    return error;
}

ExitStatus conform_command_run(Arena *arena, const Invocation *invocation)
{
    Check check = {.program = invocation->program};
    const Error *error = parse_arguments(arena, invocation, &check);
    if (error)
        return command_refuse(error_new(arena, error->sqlstate,
                                        "%s\nTry \"orrery conform --help\".", error->message));
    if (check.wants_help) {
        (void)fputs(conform_command_help, stdout);
        return STATUS_ALL_HELD;
    }
    error = run_check(arena, &check);
    if (error)
        return command_refuse(error);
    return check.total.failed > 0 ? STATUS_SOMETHING_FAILED : STATUS_ALL_HELD;
}
