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

Error *test_files_open(Arena *arena, const TestOptions *options, TestFiles *files)
{
    files->outputs[OUTPUT_JUNIT] = (Output){"--junit", .path = options->junit_path};
    files->outputs[OUTPUT_TRACE] = (Output){"--trace", .path = options->trace_path};
    TRY(scripts_read(arena, options->paths, script_read, (uint32_t)options->node_count,
                     &files->scripts));
    return outputs_open(arena, paths_read_by(arena, files->scripts), files->outputs,
                        COUNT_OF(files->outputs));
}

Error *test_files_close(Arena *arena, TestFiles *files)
{
    return outputs_close(arena, files->outputs, COUNT_OF(files->outputs));
}
