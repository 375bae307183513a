/* What a Kv is made of, for this folder alone. */
#pragma once

#include "kv/txn/kv.h"
#include "kv/txn/oracle.h"

struct Kv {
    Runtime *runtime;
    Router *router;
    Oracle *oracle;
};

/* From KV_FIRST_KEY up to KV_END_KEY. */
Span kv_key_space(void);

/* For a key that is to be stored: 22023 outside the key space, and 54000 if it is too long. */
Error *kv_check_key(Arena *arena, Bytes key);
