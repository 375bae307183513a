#include "cli/outputs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/options.h"
#include "harness/script/files.h"

static bool is_standard(const Output *output)
{
    return output->path && strcmp(output->path, "-") == 0;
}

TextList paths_read_by(Arena *arena, ScriptList scripts)
{
    TextList paths = {0};
    EACH(script, scripts) {
        APPEND(arena, &paths, script->path);
        EACH(record, script->records) {
            if (record->load_path)
                APPEND(arena, &paths, record->load_path);
        }
    }
    return paths;
}

static bool leads_to_test_file(const char *path)
{
    char target[PATH_MAX];
    return path_is_test_file(path) || (realpath(path, target) && path_is_test_file(target));
}

/* `--junit a.test b.test` is a forgotten argument more often than a wish. */
Error *output_check(Arena *arena, TextList inputs, const Output *output)
{
    if (!output->path || is_standard(output))
        return NULL;
    bool is_input = false;
    EACH(input, inputs)
        is_input |= paths_are_one_file(*input, output->path);
    bool is_new_test_file = output->is_test_file && access(output->path, F_OK) != 0;
    if (is_input || (leads_to_test_file(output->path) && !is_new_test_file))
        return WRONG_CALL(arena, "%s: %s will not write over %s; give it a file of its own",
                          output->path, output->option, is_input ? "an input" : "a *.test file");
    return NULL;
}

static bool are_one_file(const Output *left, const Output *right)
{
    if (is_standard(left) || is_standard(right))
        return is_standard(left) && is_standard(right);
    return left->path && paths_are_one_file(left->path, right->path);
}

/* For appending, which creates the file and loses nothing. */
static Error *open_output(Arena *arena, const Output *earlier, Output *output)
{
    if (!output->path)
        return NULL;
    output->file = is_standard(output) ? fdopen(dup(STDOUT_FILENO), "w") : fopen(output->path, "a");
    if (!output->file)
        return file_error(arena, output->path, "write");
    for (; earlier < output; earlier++) {
        if (are_one_file(earlier, output))
            return WRONG_CALL(arena, "%s: %s and %s need a file each", output->path,
                              earlier->option, output->option);
    }
    return NULL;
}

static Error *claim(Arena *arena, const Output *output)
{
    struct stat status;
    bool has_failed = false;
    if (is_standard(output))
        has_failed = dup2(STDERR_FILENO, STDOUT_FILENO) < 0;
    else if (output->file && fstat(fileno(output->file), &status) == 0 && S_ISREG(status.st_mode))
        has_failed = ftruncate(fileno(output->file), 0) != 0;
    return has_failed ? file_error(arena, output->path, "write") : NULL;
}

Error *outputs_open(Arena *arena, TextList inputs, Output *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(output_check(arena, inputs, &outputs[i]));
    for (size_t i = 0; i < count; i++)
        TRY(open_output(arena, outputs, &outputs[i]));
    for (size_t i = 0; i < count; i++)
        TRY(claim(arena, &outputs[i]));
    return NULL;
}

Error *outputs_close(Arena *arena, Output *outputs, size_t count)
{
    Error *error = NULL;
    for (Output *output = outputs; output < outputs + count; output++) {
        if (!output->file)
            continue;
        bool has_failed = ferror(output->file);
        if ((fclose(output->file) != 0 || has_failed) && !error)
            error = file_error(arena, output->path, "write");
        output->file = NULL;
    }
    return error;
}
