#include "fuzz/saved_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/script/files.h"
#include "harness/script/words.h"

Bytes saved_file_draft(Arena *arena, const Scenario *scenario)
{
    return bytes_of_text(arena_format(arena, "#\n#\n%.*s", BYTES_ARGUMENTS(scenario->text)));
}

/* FUZZ-8 */
static Bytes text_of(Arena *arena, const SavedRun *run, const char *name)
{
    Buffer text = {.arena = arena};
    buffer_format(&text, "# Saved by orrery %s, where it gave trace=%016" PRIx64 "\n", run->version,
                  run->trace_hash);
    buffer_format(&text, "# To repeat it: orrery test %s\n", name);
    buffer_append(&text, run->scenario->text);
    if (run->account.size > 0)
        buffer_append_byte(&text, '\n');
    for (Bytes rest = run->account; rest.size > 0;) {
        Bytes line = take_line(&rest);
        buffer_format(&text, "#%s%.*s\n", line.size > 0 ? " " : "", BYTES_ARGUMENTS(line));
    }
    return buffer_bytes(&text);
}

Error *saved_file_prepare(Arena *arena, const char *directory)
{
    char *path = arena_format(arena, "%s/", directory);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST)
            return file_error(arena, path, "create");
        *slash = '/';
    }
    return access(path, W_OK | X_OK) == 0 ? NULL : file_error(arena, directory, "write to");
}

static Error *write_and_close(Arena *arena, const char *path, FILE *file, Bytes text)
{
    bool is_written = fwrite(text.data, text.size, 1, file) == 1;
    if (fclose(file) == 0 && is_written)
        return NULL;
    Error *error = file_error(arena, path, "write");
    (void)unlink(path);
    return error;
}

/* FUZZ-9 */
Error *saved_file_write(Arena *arena, const char *directory, const SavedRun *run, const char **path)
{
    TRY(saved_file_prepare(arena, directory));
    const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
    for (unsigned number = 1;; number++) {
        const char *name =
            arena_format(arena, "%s-%" PRIu64 "%s.test", run->scenario->workload,
                         run->scenario->seed, number > 1 ? arena_format(arena, "-%u", number) : "");
        *path = arena_format(arena, "%s%s%s", directory, separator, name);
        Bytes text = text_of(arena, run, name);

        FILE *file = fopen(*path, "wx");
        if (file)
            return write_and_close(arena, *path, file, text);
        if (errno != EEXIST)
            return file_error(arena, *path, "write");
        Bytes existing = {0};
        if (!file_read(arena, *path, &existing) && bytes_equal(existing, text))
            return NULL;
    }
}
