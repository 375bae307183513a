/*
 * STORE-13: how versions lie in the tree. A record holds a block: versions of one area that follow
 * one another, each a header, a key and a value. The record's key is the area, and the key and
 * timestamp of the block's last version. So a search for a version ends at the block that has it.
 */
#pragma once

#include <db.h>
#include <endian.h>
#include <string.h>

#include "kv/store/store.h"
#include "kv/store/store_formats.h"

enum {
    /* It stays in a leaf, where the library logs only the bytes that change. */
    SMALL_BLOCK_BYTES = 512,

    /* It fills a page of its own. A longer block is *oversized*, and has a single version. */
    LARGE_BLOCK_BYTES = STORE_PAGE_BYTES - 32,
};

/* Little-endian. */
typedef struct __attribute__((packed)) VersionHeader {
    uint64_t timestamp;
    uint32_t value_size;
    uint16_t key_size;
    uint8_t is_tombstone;
} VersionHeader;

/* STORE-1 */
static inline int version_compare(const Version *left, const Version *right)
{
    int order = bytes_compare(left->key, right->key);
    return order != 0 ? order : THREE_WAY(right->timestamp, left->timestamp);
}

static inline size_t block_bytes_for(const Version *version)
{
    return sizeof(VersionHeader) + version->key.size + version->value.size;
}

/* Returns the place after it. */
uint8_t *block_write_version(uint8_t *place, const Version *version);

/* Takes the first version, which borrows from the block, off its front. False if it is empty. */
static inline bool block_take_version(Bytes *block, Version *version)
{
    if (block->size == 0)
        return false;
    VersionHeader header;
    memcpy(&header, block->data, sizeof header);
    Bytes key = {block->data + sizeof header, le16toh(header.key_size)};
    Bytes value = {key.data + key.size, le32toh(header.value_size)};
    *version = (Version){key, le64toh(header.timestamp), value, header.is_tombstone};
    ASSERT(block_bytes_for(version) <= block->size);
    *block = (Bytes){value.data + value.size, block->size - block_bytes_for(version)};
    return true;
}

/* In the store's scratch, until the next call. */
DBT record_key(Area area, Bytes key, Timestamp timestamp);

uint64_t record_area(const DBT *key);

/* It borrows the key, and has no value. */
Version record_last_version(const DBT *key);

int record_compare(DB *tree, const DBT *left, const DBT *right);
