#include "kv/store/store_blocks.h"

#include "kv/store/store_state.h"

enum {
    NUMBER_BYTES = sizeof(uint64_t)
};

static uint8_t *write_bytes(uint8_t *place, Bytes bytes)
{
    if (bytes.size > 0)
        memcpy(place, bytes.data, bytes.size);
    return place + bytes.size;
}

static uint8_t *write_number(uint8_t *place, uint64_t number)
{
    uint64_t stored = htole64(number);
    return write_bytes(place, (Bytes){(const uint8_t *)&stored, sizeof stored});
}

static uint64_t read_number(const uint8_t *place)
{
    uint64_t stored = 0;
    memcpy(&stored, place, sizeof stored);
    return le64toh(stored);
}

uint8_t *block_write_version(uint8_t *place, const Version *version)
{
    VersionHeader header = {htole64(version->timestamp), htole32((uint32_t)version->value.size),
                            htole16((uint16_t)version->key.size), version->is_tombstone};
    memcpy(place, &header, sizeof header);
    return write_bytes(write_bytes(place + sizeof header, version->key), version->value);
}

DBT record_key(Area area, Bytes key, Timestamp timestamp)
{
    size_t size = key.size + 2 * NUMBER_BYTES;
    uint8_t *data = store_reserve(area.store, &area.store->key, size);
    write_number(write_bytes(write_number(data, area.id), key), timestamp);
    return (DBT){.data = data, .size = (uint32_t)size};
}

uint64_t record_area(const DBT *key)
{
    return read_number(key->data);
}

Version record_last_version(const DBT *key)
{
    const uint8_t *start = key->data;
    return (Version){{start + NUMBER_BYTES, key->size - 2 * NUMBER_BYTES},
                     .timestamp = read_number(start + key->size - NUMBER_BYTES)};
}

/* With an order of our own, keys need no escaping. */
int record_compare(DB *tree, const DBT *left, const DBT *right)
{
    (void)tree;
    if (record_area(left) != record_area(right))
        return THREE_WAY(record_area(left), record_area(right));
    Version of_left = record_last_version(left);
    Version of_right = record_last_version(right);
    return version_compare(&of_left, &of_right);
}
