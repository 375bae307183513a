#include "host/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_SMALL_BYTES = 1024 * 1024
};

bool files_write(int descriptor, uint64_t offset, Bytes data)
{
    for (size_t done = 0; done < data.size;) {
        ssize_t size =
            pwrite(descriptor, data.data + done, data.size - done, (off_t)(offset + done));
        if (size < 0)
            return false;
        done += (size_t)size;
    }
    return true;
}

bool files_list(Arena *arena, int folder, TextList *names)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder, ".", &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            APPEND(arena, names, arena_copy_text(arena, name));
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
}

Error *files_read_small(Arena *arena, const char *path, Bytes *contents)
{
    uint8_t *data = arena_allocate_uninitialized(arena, MOST_SMALL_BYTES + 1);
    FILE *file = fopen(path, "rbe");
    *contents = (Bytes){data, file ? fread(data, 1, MOST_SMALL_BYTES + 1, file) : 0};
    int failure = !file || ferror(file) ? errno : 0;
    if (file)
        (void)fclose(file);
    if (contents->size > MOST_SMALL_BYTES)
        failure = EFBIG;
    if (failure)
        return error_new(arena, SQLSTATE_IO_ERROR, "cannot read %s: %s", path, strerror(failure));
    return NULL;
}
