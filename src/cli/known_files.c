#include "cli/known_files.h"

#include <string.h>

#include "cli/options.h"
#include "harness/conform/known.h"
#include "harness/script/files.h"

static bool is_one_of(KnownFiles files, const char *path)
{
    return (files.path && paths_are_one_file(path, files.path)) ||
           (files.next_path && paths_are_one_file(path, files.next_path));
}

Error *known_files_open(Arena *arena, KnownFiles files, TextList inputs, const Output *outputs,
                        size_t count, Map *known)
{
    const char *path = files.next_path;
    if (files.path)
        TRY(known_read(arena, files.path, known));
    if (path && strcmp(path, "-") == 0)
        return WRONG_CALL(arena, "--write-known needs a file, and not standard output");
    TRY(output_check(arena, inputs, &(Output){"--write-known", .path = path}));
    FILE *file = path ? fopen(path, "a") : NULL;
    if (path && (!file || fclose(file) != 0))
        return file_error(arena, path, "write");
    for (const Output *output = outputs; output < outputs + count; output++) {
        if (output->path && is_one_of(files, output->path))
            return WRONG_CALL(arena, "%s: %s will not write over the known differences",
                              output->path, output->option);
    }
    return NULL;
}
