/* bytea and uuid, both held as their bytes and in bytewise order. */
#pragma once

#include "sql/types/type.h"

enum {
    UUID_BYTES = 16
};

/* Two digits for each byte. Reading allows white space between bytes, and fails with 22023. */
Error *hex_parse(Arena *arena, Bytes text, Bytes *result);
void hex_format(Buffer *out, Bytes bytes);

/* The hex form, which starts with a backslash and an x, or else the escape form. */
Error *bytea_parse(Arena *arena, Bytes text, Bytes *result);
Error *bytea_parse_escaped(Arena *arena, Bytes text, Bytes *result);
void bytea_format(Buffer *out, Bytes bytes);
void bytea_format_escaped(Buffer *out, Bytes bytes);

Error *uuid_parse(Arena *arena, Bytes text, Bytes *result);
void uuid_format(Buffer *out, Bytes uuid);
