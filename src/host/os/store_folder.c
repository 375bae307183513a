#include "host/os/store_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/os/files.h"

#define FORMAT_NAME "format"
#define FORMAT_PREFIX "orrery-store "
#define IDENTITY_NAME "node.json"
#define DATA_NAME "data"
#define DRAFT_NAME "orrery-draft"

enum {
    FORMAT_VERSION = 1
};

struct StoreFolder {
    const char *path;
    int descriptor; /* holds the lock */
    int data;
    NodeIdentity identity;
};

const char *store_folder_path(const StoreFolder *folder, Arena *arena, const char *name)
{
    const char *separator = folder->path[strlen(folder->path) - 1] == '/' ? "" : "/";
    return arena_format(arena, "%s%s%s", folder->path, separator, name);
}

/* Of errno. */
static Error *report_failure(Arena *arena, const char *verb, const char *path)
{
    return error_new(arena, SQLSTATE_IO_ERROR, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool store_folder_has(const StoreFolder *folder, const char *name)
{
    return faccessat(folder->descriptor, name, F_OK, 0) == 0;
}

Error *store_folder_read(const StoreFolder *folder, Arena *arena, const char *name, Bytes *contents)
{
    return files_read_small(arena, store_folder_path(folder, arena, name), contents);
}

Error *store_folder_write(StoreFolder *folder, Arena *arena, const char *name, Bytes contents)
{
    const char *path = store_folder_path(folder, arena, name);
    (void)unlinkat(folder->descriptor, DRAFT_NAME, 0);
    int draft = openat(folder->descriptor, DRAFT_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       PRIVATE_FILE_MODE);
    if (draft < 0)
        return report_failure(arena, "write", path);
    bool is_written = files_write(draft, 0, contents) && fsync(draft) == 0 &&
                      renameat(folder->descriptor, DRAFT_NAME, folder->descriptor, name) == 0 &&
                      fsync(folder->descriptor) == 0;
    Error *error = is_written ? NULL : report_failure(arena, "write", path);
    (void)close(draft);
    return error;
}

Error *store_folder_remove(StoreFolder *folder, Arena *arena, const char *name)
{
    if (!store_folder_has(folder, name) ||
        (unlinkat(folder->descriptor, name, 0) == 0 && fsync(folder->descriptor) == 0))
        return NULL;
    return report_failure(arena, "remove", store_folder_path(folder, arena, name));
}

int store_folder_data(const StoreFolder *folder)
{
    return folder->data;
}

/* The identity. */

NodeIdentity *store_folder_identity(StoreFolder *folder)
{
    return &folder->identity;
}

Error *store_folder_save_identity(StoreFolder *folder, Arena *arena)
{
    const NodeIdentity *identity = &folder->identity;
    json_t *object =
        json_pack("{s:s*, s:i, s:i, s:b, s:s*, s:s*, s:s*, s:s*}", "cluster", identity->cluster,
                  "node", (int)identity->node, "run", (int)identity->run, "is_set_up",
                  identity->is_set_up, "listen", identity->listen, "advertise", identity->advertise,
                  "join", identity->join, "token", identity->token);
    char *text = json_dumps(object, JSON_INDENT(2));
    ASSERT(text);
    Bytes contents = bytes_of_text(arena_format(arena, "%s\n", text));
    free(text);
    json_decref(object);
    return store_folder_write(folder, arena, IDENTITY_NAME, contents);
}

static void free_json(void *value)
{
    json_decref(value);
}

static Error *read_identity(StoreFolder *folder, Arena *arena)
{
    Bytes text;
    TRY(store_folder_read(folder, arena, IDENTITY_NAME, &text));
    json_t *object = json_loadb((const char *)text.data, text.size, 0, NULL);
    arena_add_cleanup(arena, free_json, object);

    NodeIdentity *identity = &folder->identity;
    int node = 0;
    int run = 0;
    int is_set_up = false;
    int status = json_unpack(
        object, "{s?s, s:i, s:i, s:b, s:s, s?s, s?s, s?s}", "cluster", &identity->cluster, "node",
        &node, "run", &run, "is_set_up", &is_set_up, "listen", &identity->listen, "advertise",
        &identity->advertise, "join", &identity->join, "token", &identity->token);
    bool is_whole = node > 0 ? identity->cluster != NULL : identity->join && identity->token;
    if (status != 0 || node < 0 || run < 1 || !is_whole)
        return error_new(arena, SQLSTATE_DATA_CORRUPTED, "%s is damaged",
                         store_folder_path(folder, arena, IDENTITY_NAME));
    identity->node = (NodeId)node;
    identity->run = (uint32_t)run;
    identity->is_set_up = is_set_up;
    return NULL;
}

/* Opening. */

static int open_folder(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* With those above it, durably. A failure shows when the folder is opened. */
static bool make_folder(Arena *arena, const char *path)
{
    if (access(path, F_OK) == 0 || errno != ENOENT)
        return true;
    const char *slash = strrchr(path, '/');
    Bytes above = {(const uint8_t *)path, slash ? MAX((size_t)(slash - path), 1) : 0};
    const char *parent_path = slash ? bytes_to_text(arena, above) : ".";
    if ((slash && !make_folder(arena, parent_path)) ||
        (mkdir(path, PRIVATE_FOLDER_MODE) != 0 && errno != EEXIST))
        return false;
    int parent = open_folder(AT_FDCWD, parent_path);
    (void)fsync(parent);
    (void)close(parent);
    return true;
}

static Error *lock(StoreFolder *folder, Arena *arena)
{
    if (!make_folder(arena, folder->path))
        return report_failure(arena, "create the store", folder->path);
    folder->descriptor = open_folder(AT_FDCWD, folder->path);
    if (folder->descriptor < 0)
        return report_failure(arena, "open the store", folder->path);
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) == 0)
        return NULL;
    if (errno != EWOULDBLOCK)
        return report_failure(arena, "lock the store", folder->path);
    return error_new(arena, SQLSTATE_OBJECT_IN_USE,
                     "the store %s is locked: another process is using it", folder->path);
}

/* A disk of its own has a lost+found. */
static Error *begin_store(StoreFolder *folder, Arena *arena)
{
    TextList names = {0};
    if (!files_list(arena, folder->descriptor, &names))
        return report_failure(arena, "read", folder->path);
    EACH(name, names) {
        if (strcmp(*name, DRAFT_NAME) != 0 && strcmp(*name, "lost+found") != 0)
            return error_new(arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                             "%s is not an Orrery store, and is not empty: it holds %s",
                             folder->path, *name);
    }
    if (fchmod(folder->descriptor, PRIVATE_FOLDER_MODE) != 0)
        return report_failure(arena, "keep others out of", folder->path);
    const char *format = arena_format(arena, FORMAT_PREFIX "%d\n", FORMAT_VERSION);
    return store_folder_write(folder, arena, FORMAT_NAME, bytes_of_text(format));
}

static Error *check_format(const StoreFolder *folder, Arena *arena)
{
    Bytes contents;
    TRY(store_folder_read(folder, arena, FORMAT_NAME, &contents));
    unsigned long version = 0;
    if (bytes_start_with(contents, bytes_of_text(FORMAT_PREFIX)))
        version = strtoul(bytes_to_text(arena, contents) + strlen(FORMAT_PREFIX), NULL, 10);
    if (version == 0)
        return error_new(arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                         "%s is not an Orrery store: its file \"" FORMAT_NAME "\" says otherwise",
                         folder->path);
    if (version > FORMAT_VERSION)
        return error_new(arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                         "the store %s has format %lu, which is newer than this program's %d: "
                         "use a newer Orrery",
                         folder->path, version, FORMAT_VERSION);
    return NULL;
}

/*
 * Half a store must never pass for a new one. The sync is for a process that died between naming a
 * file and syncing the folder.
 */
static Error *open_data(StoreFolder *folder, Arena *arena)
{
    const char *path = store_folder_path(folder, arena, DATA_NAME);
    TextList names = {0};
    if (!make_folder(arena, path) || (folder->data = open_folder(AT_FDCWD, path)) < 0 ||
        fsync(folder->data) != 0 || !files_list(arena, folder->data, &names))
        return report_failure(arena, "open", path);
    if (names.count > 0 || store_folder_has(folder, IDENTITY_NAME))
        TRY(read_identity(folder, arena));
    if (names.count == 0 && folder->identity.is_set_up)
        return error_new(arena, SQLSTATE_DATA_CORRUPTED,
                         "%s has lost its files; to replace the node, join with a new store", path);
    return NULL;
}

static void close_folder(void *argument)
{
    const StoreFolder *folder = argument;
    (void)close(folder->data);
    (void)close(folder->descriptor);
}

Error *store_folder_open(Arena *arena, const char *path, StoreFolder **folder)
{
    ASSERT(path[0] != '\0');
    *folder = NEW(arena, StoreFolder);
    **folder = (StoreFolder){path, .descriptor = -1, .data = -1};
    arena_add_cleanup(arena, close_folder, *folder);
    TRY(lock(*folder, arena));
    if (!store_folder_has(*folder, FORMAT_NAME))
        TRY(begin_store(*folder, arena));
    TRY(check_format(*folder, arena));
    return open_data(*folder, arena);
}
