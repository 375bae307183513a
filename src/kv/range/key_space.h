/* How the one sorted key space is shared out. Keys below the root range belong to each node. */
#pragma once

/* The root range never splits or moves, so every node knows where it is. */
#define ROOT_NODE 1
#define ROOT_FIRST_KEY "\x02"

/* Then a range's end key: its descriptor. */
#define ADDRESS_PREFIX "\x02"

/* Then a name: a counter or setting of the whole cluster. */
#define CLUSTER_PREFIX "\x03"

/* The keys of the layers above. */
#define KV_FIRST_KEY "\x10"
#define KV_END_KEY "\xf0"

enum {
    KV_MAX_KEY_BYTES = 32 << 10,
    KV_MAX_VALUE_BYTES = 64 << 20,
};
