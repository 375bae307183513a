#include "cli/test_files.h"

#include "harness/script/files.h"

static void note_problem(Buffer *problems, const Error *error)
{
    if (error)
        buffer_format(problems, "%s%s", problems->size > 0 ? "\norrery: " : "", error->message);
}

/* CLI-3 */
Error *scripts_read(Arena *arena, TextList paths, ScriptReader *read, uint32_t node_count,
                    ScriptList *scripts)
{
    Buffer problems = {.arena = arena};
    TextList files = {0};
    EACH(path, paths)
        note_problem(&problems, files_find_tests(arena, *path, &files));
    EACH(path, files) {
        Script script = {0};
        note_problem(&problems, read(arena, *path, node_count, &script));
        APPEND(arena, scripts, script);
    }
    if (problems.size > 0)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "%s", buffer_text(&problems));
    return NULL;
}

static bool script_reads(const Script *script, const char *path)
{
    EACH(record, script->records) {
        if (record->load_path && paths_are_one_file(record->load_path, path))
            return true;
    }
    return paths_are_one_file(script->path, path);
}

/* CLI-16: `--junit a.test b.test` is a forgotten argument more often than a wish. */
static Error *check_output(Arena *arena, const TestFiles *files, const char *option,
                           const char *path)
{
    if (!path)
        return NULL;
    bool is_input = false;
    EACH(script, files->scripts)
        is_input |= script_reads(script, path);
    if (is_input || path_is_test_file(path))
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "%s: %s will not write over %s; give it a file of its own", path, option,
                         is_input ? "an input" : "a *.test file");
    return NULL;
}

static Error *open_output(Arena *arena, const char *path, FILE **file)
{
    *file = path ? fopen(path, "w") : NULL;
    return path && !*file ? file_error(arena, path, "write") : NULL;
}

Error *test_files_open(Arena *arena, const TestOptions *options, TestFiles *files)
{
    TRY(scripts_read(arena, options->paths, script_read, (uint32_t)options->node_count,
                     &files->scripts));
    TRY(check_output(arena, files, "--junit", options->junit_path));
    TRY(check_output(arena, files, "--trace", options->trace_path));

    TRY(open_output(arena, options->junit_path, &files->junit));
    if (files->junit && options->trace_path &&
        paths_are_one_file(options->junit_path, options->trace_path))
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "%s: --junit and --trace need a file each", options->trace_path);
    return open_output(arena, options->trace_path, &files->trace);
}

static Error *close_output(Arena *arena, const char *path, FILE *file)
{
    if (!file)
        return NULL;
    bool has_failed = ferror(file);
    return fclose(file) != 0 || has_failed ? file_error(arena, path, "write") : NULL;
}

Error *test_files_close(Arena *arena, const TestOptions *options, TestFiles *files)
{
    Error *junit_error = close_output(arena, options->junit_path, files->junit);
    Error *trace_error = close_output(arena, options->trace_path, files->trace);
    return junit_error ? junit_error : trace_error;
}
