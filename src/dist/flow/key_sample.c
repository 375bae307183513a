#include "dist/flow/key_sample.h"

#include <string.h>

#include "sql/catalog/row_format.h"

typedef void KeyWriter(Buffer *out, Bytes key);

static Bytes sample(Arena *arena, const Batch *batch, Ordering columns, KeyWriter *write)
{
    Buffer samples = {.arena = arena};
    Buffer key = {.arena = arena};
    size_t count = MIN(batch->row_count, MOST_SAMPLED_ROWS);
    for (size_t i = 0; i < count; i++) {
        key.size = 0;
        row_encode_key_columns(&key, columns, batch,
                               i == 0 ? 0 : i * (batch->row_count - 1) / (count - 1));
        write(&samples, buffer_bytes(&key));
    }
    return buffer_bytes(&samples);
}

static void write_start(Buffer *out, Bytes key)
{
    uint8_t start[SAMPLED_KEY_BYTES] = {0};
    if (key.size > 0)
        memcpy(start, key.data, MIN(key.size, sizeof start));
    buffer_append(out, (Bytes){start, sizeof start});
}

static void write_digest(Buffer *out, Bytes key)
{
    buffer_append_big_endian(out, bytes_hash(key, 0), SAMPLED_DIGEST_BYTES);
}

Bytes sample_keys(Arena *arena, const Batch *batch, Ordering ordering)
{
    return sample(arena, batch, ordering, write_start);
}

Bytes sample_key_digests(Arena *arena, const Batch *batch, Ordering columns)
{
    return sample(arena, batch, columns, write_digest);
}
