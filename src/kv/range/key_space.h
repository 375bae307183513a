/* How the one sorted key space is shared out. */
#pragma once

/* The root range, which never splits, holds the first two. Ranges never merge across the others. */
#define FIRST_ADDRESS_PREFIX "\x01" /* then the end key of a range of second-level addresses */
#define COUNTER_PREFIX "\x02"       /* then a name */
#define ADDRESS_PREFIX "\x03"       /* then the end key of any later range */
#define RECORD_PREFIX "\x04"        /* then a transaction's id */

/* The keys of the layers above. */
#define KV_FIRST_KEY "\x10"
#define KV_END_KEY "\xf0"

enum {
    KV_MAX_KEY_BYTES = 32 << 10,
    KV_MAX_VALUE_BYTES = 64 << 20,
};
