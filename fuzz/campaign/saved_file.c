#include "fuzz/campaign/saved_file.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/version.h"
#include "fuzz/campaign/directory.h"
#include "harness/script/words.h"

#define OPENING "# Saved by orrery "
#define SIGNATURE_KEY ", signature: "
#define COMMAND "# Repeat: orrery test "
#define COMMAND_FOR_TARGET "# Repeat: orrery conform "

Bytes saved_file_draft(Arena *arena, Bytes text)
{
    return bytes_join(arena, bytes_of_text("#\n#\n"), text);
}

/* FUZZ-8 */
Bytes saved_file_contents(Arena *arena, const SavedRun *run, const char *name)
{
    Buffer text = {.arena = arena};
    buffer_format(&text, OPENING ORRERY_VERSION " from %s", run->origin);
    if (run->trace_hash != 0)
        buffer_format(&text, ", trace%s=%016" PRIx64, run->is_hash_partial ? "-to-failure" : "",
                      run->trace_hash);
    if (run->signature)
        buffer_format(&text, SIGNATURE_KEY "%s", run->signature);
    if (run->url)
        buffer_format(&text, "\n" COMMAND_FOR_TARGET "%s ", run->url);
    else
        buffer_append_text(&text, "\n" COMMAND);
    append_shell_word(&text, name);
    buffer_append_text(&text, run->url ? run->options : "");
    EACH(bug, run->bugs)
        buffer_format(&text, " --bug %s", *bug);
    if (run->other_seeds_tried > 0) /* SHRINK-4 */
        buffer_format(&text, "  # %zu of %zu other %s fail too", run->other_seeds_failing,
                      run->other_seeds_tried, run->url ? "runs" : "seeds");
    buffer_append_byte(&text, '\n');

    buffer_append(&text, run->text);
    if (run->account.size > 0)
        buffer_append_byte(&text, '\n');
    for (Bytes rest = run->account; rest.size > 0;) {
        Bytes line = take_line(&rest);
        buffer_format(&text, "#%s%.*s\n", line.size > 0 ? " " : "", BYTES_ARGUMENTS(line));
    }
    return buffer_bytes(&text);
}

bool saved_file_is_failure(Arena *arena, Bytes contents)
{
    Bytes line = take_line(&contents);
    return bytes_start_with(line, bytes_of_text(OPENING)) &&
           strstr(bytes_to_text(arena, line), SIGNATURE_KEY);
}

static size_t end_of_shell_word(Bytes text, size_t end)
{
    for (bool is_quoted = false; end < text.size && text.data[end] != '\n'; end++) {
        if (text.data[end] <= ' ' && !is_quoted)
            break;
        is_quoted ^= text.data[end] == '\'' && (is_quoted || text.data[end - 1] != '\\');
    }
    return end;
}

static Bytes with_name(Arena *arena, Bytes contents, const char *name)
{
    Bytes rest = contents;
    (void)take_line(&rest);
    size_t start = contents.size - rest.size;
    if (bytes_start_with(rest, bytes_of_text(COMMAND)))
        start += strlen(COMMAND);
    else if (bytes_start_with(rest, bytes_of_text(COMMAND_FOR_TARGET)))
        start =
            MIN(end_of_shell_word(contents, start + strlen(COMMAND_FOR_TARGET)) + 1, contents.size);
    else
        return contents;
    size_t end = end_of_shell_word(contents, start);
    Buffer named = {.arena = arena};
    buffer_append(&named, (Bytes){contents.data, start});
    append_shell_word(&named, name);
    buffer_append(&named, bytes_after(contents, end));
    return buffer_bytes(&named);
}

static bool may_change(Arena *arena, const SavedFile *file)
{
    return file->is_own && path_holds(arena, file->path, file->contents);
}

void saved_file_remove(Arena *arena, const SavedFile *file)
{
    if (may_change(arena, file))
        (void)unlink(file->path);
}

/* FUZZ-9: the old file goes only once the new one is there. */
Error *saved_file_write(Arena *arena, SavedFile *file, const char *stem, Bytes contents)
{
    TRY(directory_prepare(arena, file->directory));
    char separator = saved_file_is_failure(arena, contents) ? '.' : '-'; /* SIGNATURE-7 */
    for (unsigned number = 1;; number++) {
        const char *name = number > 1 ? arena_format(arena, "%s%c%u.test", stem, separator, number)
                                      : arena_format(arena, "%s.test", stem);
        SavedFile next = {file->directory, directory_path(arena, file->directory, name),
                          with_name(arena, contents, name), .is_own = true};
        if (may_change(arena, file) && strcmp(file->path, next.path) == 0) {
            TRY(path_replace(arena, next.path, next.contents));
            *file = next;
            return NULL;
        }

        bool is_taken = false;
        TRY(path_create(arena, next.path, next.contents, &is_taken));
        if (is_taken && !path_holds(arena, next.path, next.contents))
            continue;
        next.is_own = !is_taken;
        if (file->path && strcmp(file->path, next.path) != 0)
            saved_file_remove(arena, file);
        *file = next;
        return NULL;
    }
}
