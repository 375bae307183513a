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

#include "kv/store/store_formats.h"
#include "kv/store/store_logs.h"

enum {
    SANDBOX_SIZE_CLASSES = 256,
    SANDBOX_OPEN_FILES = 16,
};

typedef struct FreeBlock FreeBlock;

typedef struct OpenFile {
    DiskFile *file; /* NULL if the descriptor is free */
    uint64_t position;
    bool is_log;
} OpenFile;

typedef struct CheckedPage {
    const void *data;
    uint32_t checksum;
} CheckedPage;

/* The library's calls carry no context, so this sits at the start of the node's region. */
typedef struct Sandbox {
    _Alignas(16) Runtime *runtime;
    Arena *arena;
    FreeBlock *free_blocks[SANDBOX_SIZE_CLASSES];
    OpenFile files[SANDBOX_OPEN_FILES];
    Logs logs;
    uint64_t log_bytes_written;
    uint32_t ids_given;
    bool is_recovering;
    CheckedPage checked_page; /* from its read until the library next asks for a checksum */

    /* The library swallows some errors, so look here too. Once set, all I/O is refused. */
    Error *failure;
} Sandbox;

/* Once for each run of a node, before anything else uses its region. */
Sandbox *sandbox_create(Runtime *runtime, Arena *arena);
Sandbox *sandbox_current(void);

/* Of the tree, as it is on the disk. */
Error *sandbox_count_pages(Sandbox *sandbox, uint32_t *count);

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
uint32_t sandbox_checksum(void *tree, const void *data, uint32_t size);
