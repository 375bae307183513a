/*
 * The contents of a simulated file, both as they are and as a crash would leave them. Only pages
 * that were written take memory, and only those written since the last sync take it twice.
 */
#pragma once

#include "base/bytes.h"

typedef struct FileImage FileImage;

FileImage *file_image_create(Heap *heap);
void file_image_destroy(FileImage *image);

uint64_t file_image_size(const FileImage *image);

/* Returns how many bytes there were to read. */
size_t file_image_read(const FileImage *image, uint64_t offset, uint8_t *data, size_t size);

void file_image_write(FileImage *image, uint64_t offset, Bytes data);
void file_image_truncate(FileImage *image, uint64_t size);

void file_image_sync(FileImage *image);

/* Goes back to the last sync. */
void file_image_revert(FileImage *image);
