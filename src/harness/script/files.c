#include "harness/script/files.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/script/words.h"

enum {
    READ_CHUNK_BYTES = 16 * 1024,
};

Error *file_error(Arena *arena, const char *path, const char *action)
{
    const char *sqlstate = errno == ENOENT ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR;
    return error_new(arena, sqlstate, "%s: cannot %s: %s", path, action, strerror(errno));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool has_extension(const char *path, const char *wanted)
{
    const char *extension = strrchr(path, '.');
    return extension && strcmp(extension, wanted) == 0;
}

bool path_is_test_file(const char *path)
{
    return has_extension(path, ".test") || has_extension(path, ".slt");
}

size_t test_file_stem_size(const char *name)
{
    return path_is_test_file(name) ? (size_t)(strrchr(name, '.') - name) : strlen(name);
}

bool paths_are_one_file(const char *left, const char *right)
{
    struct stat left_status;
    struct stat right_status;
    return stat(left, &left_status) == 0 && stat(right, &right_status) == 0 &&
           left_status.st_dev == right_status.st_dev && left_status.st_ino == right_status.st_ino;
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool is_wanted(const char *name, const char *extension)
{
    return extension ? has_extension(name, extension) : path_is_test_file(name);
}

static Error *collect_files(Arena *arena, FTS *walk, const char *extension, TextList *paths)
{
    for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        bool is_named = entry->fts_level == FTS_ROOTLEVEL;
        bool is_directory = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
        if (!is_named && entry->fts_name[0] == '.') {
            (void)fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_errno != 0) {
            errno = entry->fts_errno;
            return file_error(arena, entry->fts_path, "read");
        } else if (!is_directory && (is_named || is_wanted(entry->fts_name, extension))) {
            APPEND(arena, paths, arena_copy_text(arena, entry->fts_path));
        }
    }
    return NULL;
}

Error *files_find(Arena *arena, const char *path, const char *extension, TextList *paths)
{
    char *roots[] = {arena_copy_text(arena, path), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk)
        return file_error(arena, path, "read");

    Error *error = collect_files(arena, walk, extension, paths);
    (void)fts_close(walk);
    return error;
}

/* CLI-2 */
Error *files_find_tests(Arena *arena, const char *path, TextList *paths)
{
    size_t count_before = paths->count;
    TRY(files_find(arena, path, NULL, paths));
    if (paths->count == count_before)
        return error_new(arena, SQLSTATE_UNDEFINED_FILE,
                         "%s: the directory holds no *.test or *.slt file", path);
    return NULL;
}

Error *file_read_rest(Arena *arena, const char *path, FILE *file, Bytes *contents)
{
    Arena *scratch = arena_create_child(arena);
    Buffer text = {.arena = scratch};
    while (!feof(file) && !ferror(file)) {
        if (text.size > (size_t)LARGEST_FILE_MEBIBYTES << 20)
            return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                             "%s: a file may hold at most %d MiB", path, LARGEST_FILE_MEBIBYTES);
        size_t size = fread(buffer_extend(&text, READ_CHUNK_BYTES), 1, READ_CHUNK_BYTES, file);
        text.size -= READ_CHUNK_BYTES - size;
    }
    if (ferror(file))
        return file_error(arena, path, "read");

    *contents = bytes_copy(arena, buffer_bytes(&text));
    arena_destroy(scratch);
    return NULL;
}

Error *file_read(Arena *arena, const char *path, Bytes *contents)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return file_error(arena, path, "read");
    Error *error = file_read_rest(arena, path, file, contents);
    (void)fclose(file);
    return error;
}

Error *file_read_text(Arena *arena, const char *path, Bytes *text)
{
    TRY(file_read(arena, path, text));
    const char *cause = why_not_text(*text);
    if (cause)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "%s:1: %s", path, cause);
    *text = without_byte_order_mark(*text);
    return NULL;
}

bool descriptor_write(int descriptor, Bytes contents)
{
    for (size_t done = 0; done < contents.size;) {
        ssize_t written = write(descriptor, contents.data + done, contents.size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

static bool fill_like(int descriptor, const struct stat *original, Bytes contents)
{
    /* Only root may give a file away, and anyone else may as well own the new one. */
    if (fchown(descriptor, original->st_uid, original->st_gid) != 0 && errno != EPERM)
        return false;
    return descriptor_write(descriptor, contents) &&
           fchmod(descriptor, original->st_mode & ALLPERMS) == 0 && fsync(descriptor) == 0;
}

Error *file_replace(Arena *arena, const char *path, Bytes contents)
{
    char target[PATH_MAX];
    struct stat original;
    if (!realpath(path, target) || stat(target, &original) != 0 || access(target, W_OK) != 0)
        return file_error(arena, path, "write");

    char *temporary = arena_format(arena, "%s.XXXXXX", target);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return file_error(arena, path, "write");

    Error *error = NULL;
    if (!fill_like(descriptor, &original, contents) || rename(temporary, target) != 0) {
        error = file_error(arena, path, "write");
        (void)unlink(temporary);
    }
    (void)close(descriptor);
    return error;
}
