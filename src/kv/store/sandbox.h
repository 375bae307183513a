/*
 * The operating system, as Berkeley DB sees it. The build renames the library's calls (see
 * redirected_symbols.txt) to the functions below, which use the current node's region and disk.
 * Each keeps the contract of the function that it replaces, and none yields.
 */
#pragma once

#include <stdio.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>

#include "runtime/disk.h"

enum {
    SANDBOX_BLOCK_BYTES = 4096, /* of memory and of the disk */
    SANDBOX_SIZE_CLASSES = 256,
    SANDBOX_OPEN_FILES = 16,
};

typedef struct FreeBlock FreeBlock;

typedef struct OpenFile {
    DiskFile *file; /* NULL if the descriptor is free */
    uint64_t position;
    bool is_log;
    size_t users;
} OpenFile;

/* The library's calls carry no context, so this sits at the start of the node's region. */
typedef struct Sandbox {
    _Alignas(16) Runtime *runtime;
    Arena *arena;
    FreeBlock *free_blocks[SANDBOX_SIZE_CLASSES];
    OpenFile files[SANDBOX_OPEN_FILES];
    uint64_t bytes_written;
    uint32_t ids_given;
    bool has_disk_failed;
    bool defers_sync;
    OpenFile *unsynced; /* the log, while the library wrongly believes it synced */
} Sandbox;

/* Once for each run of a node, before anything else uses its region. */
Sandbox *sandbox_create(Runtime *runtime, Arena *arena);
Sandbox *sandbox_current(void);

/* The library swallows some I/O errors, so ask this as well. Once true, all I/O is refused. */
bool sandbox_has_disk_failed(const Sandbox *sandbox);

/* Outside the library: makes the sync that was deferred. */
void sandbox_sync_yielding(Sandbox *sandbox);

/* sandbox_memory.c */
void *sandbox_malloc(size_t size);
void *sandbox_realloc(void *memory, size_t size);
void sandbox_free(void *memory);

/* sandbox_files.c */
int sandbox_open(const char *path, int flags, ...);
int sandbox_close(int descriptor);
ssize_t sandbox_read(int descriptor, void *data, size_t size);
ssize_t sandbox_write(int descriptor, const void *data, size_t size);
ssize_t sandbox_pread(int descriptor, void *data, size_t size, off_t offset);
ssize_t sandbox_pwrite(int descriptor, const void *data, size_t size, off_t offset);
off_t sandbox_lseek(int descriptor, off_t offset, int origin);
int sandbox_fdatasync(int descriptor);
int sandbox_ftruncate(int descriptor, off_t size);
int sandbox_fstat(int descriptor, struct stat *status);
int sandbox_stat(const char *path, struct stat *status);
int sandbox_rename(const char *from, const char *to);
int sandbox_unlink(const char *path);
int sandbox_list_directory(void *environment, const char *directory, int with_directories,
                           char ***names, int *count);
void sandbox_free_directory(void *environment, char **names, int count);

/* sandbox.c */
int sandbox_fcntl(int descriptor, int command, ...);
FILE *sandbox_fopen(const char *path, const char *mode);
char *sandbox_getcwd(char *path, size_t size);
time_t sandbox_time(time_t *now);
int sandbox_clock_gettime(clockid_t clock, struct timespec *now);
long sandbox_sysconf(int name);
int sandbox_getpagesize(void);
void sandbox_qsort(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *));
void sandbox_process_id(void *environment, pid_t *process, pthread_t *thread);
void sandbox_yield(void *environment, unsigned long seconds, unsigned long microseconds);
int sandbox_file_id(void *environment, const char *path, int is_unique, uint8_t *id);
void sandbox_unique_id(void *environment, uint32_t *id);
