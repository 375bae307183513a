#include "fuzz/campaign/signed_files.h"

#include <string.h>

#include "fuzz/campaign/saved_file.h"
#include "harness/script/files.h"

/* FUZZ-16 */
Error *signed_files_read(Arena *arena, TextList directories, SignedFileList *files)
{
    TextList paths = {0};
    EACH(directory, directories)
        TRY(files_find(arena, *directory, ".test", &paths));
    EACH(path, paths) {
        SignedFile file = {.path = *path};
        Error *error = file_read(arena, *path, &file.contents);
        if (error_is(error, SQLSTATE_UNDEFINED_FILE))
            continue; /* a running campaign has renamed it */
        TRY(error);
        file.signature = signature_text(arena, signature_from_file(arena, *path, file.contents));
        file.is_saved = saved_file_is_failure(arena, file.contents);
        APPEND(arena, files, file);
    }
    return NULL;
}

const SignedFile *signed_files_find(SignedFileList files, const char *signature)
{
    const SignedFile *smallest = NULL;
    EACH(file, files) {
        if (strcmp(file->signature, signature) == 0 &&
            (!smallest || file->contents.size < smallest->contents.size))
            smallest = file;
    }
    return smallest;
}
