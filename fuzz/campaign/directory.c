#include "fuzz/campaign/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/script/files.h"

Error *directory_prepare(Arena *arena, const char *directory)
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

const char *directory_path(Arena *arena, const char *directory, const char *name)
{
    return arena_format(arena, "%s%s%s", directory,
                        directory[strlen(directory) - 1] == '/' ? "" : "/", name);
}

bool path_holds(Arena *arena, const char *path, Bytes contents)
{
    Bytes existing = {0};
    return !file_read(arena, path, &existing) && bytes_equal(existing, contents);
}

/* A hidden file beside `path`, with the permissions that any new file would get. */
static Error *write_draft(Arena *arena, const char *path, Bytes contents, char **draft)
{
    *draft = arena_format(arena, "%.*s.draft-XXXXXX", (int)(path_name(path) - path), path);
    int descriptor = mkstemp(*draft);
    if (descriptor < 0)
        return file_error(arena, path, "write");
    mode_t mask = umask(0);
    (void)umask(mask);
    (void)fchmod(descriptor, DEFFILEMODE & ~mask);

    bool is_written = descriptor_write(descriptor, contents);
    if (close(descriptor) == 0 && is_written)
        return NULL;
    Error *error = file_error(arena, path, "write");
    (void)unlink(*draft);
    return error;
}

/* NFS has only the second way, and some other file systems only the first. */
static bool rename_if_free(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
           (errno != EEXIST && link(from, to) == 0);
}

Error *path_create(Arena *arena, const char *path, Bytes contents, bool *is_taken)
{
    char *draft = NULL;
    TRY(write_draft(arena, path, contents, &draft));
    bool is_created = rename_if_free(draft, path);
    *is_taken = !is_created && errno == EEXIST;
    Error *error = is_created || *is_taken ? NULL : file_error(arena, path, "write");
    (void)unlink(draft);
    return error;
}

Error *path_replace(Arena *arena, const char *path, Bytes contents)
{
    char *draft = NULL;
    TRY(write_draft(arena, path, contents, &draft));
    if (rename(draft, path) == 0)
        return NULL;
    Error *error = file_error(arena, path, "write");
    (void)unlink(draft);
    return error;
}
