/*
 * The contents of a simulated file, and the changes to it that are not yet durable. Only pages that
 * were written take memory.
 */
#pragma once

#include "base/bytes.h"

enum {
    FILE_PAGE_BYTES = 4096
};

typedef struct FileImage FileImage;

FileImage *file_image_create(Heap *heap);
void file_image_destroy(FileImage *image);

uint64_t file_image_size(const FileImage *image);

/* Returns how many bytes there were to read. */
size_t file_image_read(const FileImage *image, uint64_t offset, uint8_t *data, size_t size);

void file_image_write(FileImage *image, uint64_t offset, Bytes data);
void file_image_truncate(FileImage *image, uint64_t size);

/* How many writes and truncations the file has ever had. */
uint64_t file_image_change_count(const FileImage *image);

bool file_image_has_unsynced_writes(const FileImage *image);

/* Makes the first so many of its changes durable. */
void file_image_sync(FileImage *image, uint64_t change_count);

/* The bytes from `start` up to but not including `end`. */
typedef struct Extent {
    uint64_t start;
    uint64_t end;
} Extent;

/* Returns the part of a write that survives. A truncation comes as a write of one byte. */
typedef Extent Survivor(void *context, Extent write);

/* Asks about each change that is not durable, oldest first. What survives is durable. */
void file_image_crash(FileImage *image, Survivor *survivor, void *context);

/* Inverts a byte of the file, whatever a crash would leave there. */
void file_image_flip(FileImage *image, uint64_t offset);
