#include "host/os/secrets.h"

#include <openssl/rand.h>

#include "base/buffer.h"

enum {
    POOL_WORDS = 512
};

/* From a pool, since one call to OpenSSL costs as much as hundreds of words. */
uint64_t secret_bits(void)
{
    static uint64_t pool[POOL_WORDS];
    static size_t words_left;
    if (words_left == 0) {
        bool is_filled = RAND_bytes((uint8_t *)pool, sizeof pool) == 1;
        ASSERT(is_filled);
        words_left = POOL_WORDS;
    }
    return pool[--words_left];
}

const char *secret_text(Arena *arena, size_t byte_count)
{
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < byte_count; i++)
        buffer_format(&text, "%02x", (uint8_t)secret_bits());
    return buffer_text(&text);
}
