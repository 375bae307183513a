/* STORE-7: the library runs alone, on one processor, with a stopped clock and no settings. */
#include "kv/store/sandbox.h"

#include <db.h>
#include <errno.h>
#include <string.h>

#include "base/sort.h"
#include "runtime/region.h"

enum {
    STOPPED_CLOCK_SECONDS = 1, /* not 0, which the library takes for "no time" */
};

Sandbox *sandbox_create(Runtime *runtime, Arena *arena)
{
    Sandbox *sandbox = region_extend(runtime, sizeof *sandbox);
    ASSERT(sandbox && sandbox == region_start(runtime));
    *sandbox = (Sandbox){.runtime = runtime, .arena = arena, .logs = {runtime, .arena = arena}};
    return sandbox;
}

Sandbox *sandbox_current(void)
{
    return region_start(runtime_current());
}

/* Only ever asked to close a file on exec. */
int sandbox_fcntl(int descriptor, int command, ...)
{
    (void)descriptor;
    (void)command;
    return 0;
}

/* Only ever asked for DB_CONFIG. */
FILE *sandbox_fopen(const char *path, const char *mode)
{
    (void)path;
    (void)mode;
    errno = ENOENT;
    return NULL;
}

char *sandbox_getcwd(char *path, size_t size)
{
    ASSERT(size >= sizeof "/");
    return memcpy(path, "/", sizeof "/");
}

time_t sandbox_time(time_t *now)
{
    if (now)
        *now = STOPPED_CLOCK_SECONDS;
    return STOPPED_CLOCK_SECONDS;
}

int sandbox_clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = (struct timespec){.tv_sec = STOPPED_CLOCK_SECONDS};
    return 0;
}

/* Only ever asked for the number of processors. */
long sandbox_sysconf(int name)
{
    (void)name;
    return 1;
}

int sandbox_getpagesize(void)
{
    return STORE_PAGE_BYTES;
}

typedef int PlainComparator(const void *left, const void *right);

static int compare_plainly(const void *left, const void *right, void *context)
{
    PlainComparator **compare = context;
    return (*compare)(left, right);
}

void sandbox_qsort(void *items, size_t count, size_t item_size, PlainComparator *compare)
{
    sort_stable(sandbox_current()->arena, items, count, item_size, compare_plainly, &compare);
}

void sandbox_process_id(void *environment, pid_t *process, pthread_t *thread)
{
    (void)environment;
    if (process)
        *process = 1;
    if (thread)
        *thread = 1;
}

/* There is nobody to wait for. */
void sandbox_yield(void *environment, unsigned long seconds, unsigned long microseconds)
{
    (void)environment;
    (void)seconds;
    (void)microseconds;
}

/* A file is created under a temporary name that holds its transaction, which makes it unique. */
int sandbox_file_id(void *environment, const char *path, int is_unique, uint8_t *id)
{
    (void)environment;
    (void)is_unique;
    uint64_t hash = bytes_hash(bytes_of_text(path), 0);
    memset(id, 0, DB_FILE_ID_LEN);
    memcpy(id, &hash, sizeof hash);
    return 0;
}

void sandbox_unique_id(void *environment, uint32_t *id)
{
    (void)environment;
    *id = ++sandbox_current()->ids_given;
}

/* STORE-21: the library checks a page as soon as it has read it, and may change it afterwards. */
uint32_t sandbox_checksum(void *tree, const void *data, uint32_t size)
{
    (void)tree;
    Sandbox *sandbox = sandbox_current();
    CheckedPage checked = sandbox->checked_page;
    sandbox->checked_page = (CheckedPage){0};
    bool is_known = size == STORE_PAGE_BYTES && data == checked.data;
    return is_known ? checked.checksum : store_checksum((Bytes){data, size});
}
