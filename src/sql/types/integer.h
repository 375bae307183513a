/* smallint, integer and bigint, all held as int64_t. */
#pragma once

#include "sql/types/type.h"

static inline bool integer_fits(TypeId type, int64_t integer)
{
    if (type == TYPE_SMALLINT)
        return integer >= INT16_MIN && integer <= INT16_MAX;
    if (type == TYPE_INTEGER)
        return integer >= INT32_MIN && integer <= INT32_MAX;
    if (type == TYPE_OID || type == TYPE_REGTYPE || type == TYPE_XID)
        return integer >= 0 && integer <= UINT32_MAX;
    return true;
}

/* 22003, with the message "TYPE out of range". */
Error *integer_out_of_range(Arena *arena, TypeId type);

Error *integer_parse(Arena *arena, TypeId type, Bytes text, int64_t *result);
void integer_format(Buffer *out, int64_t integer);
