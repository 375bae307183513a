/* Names as SQL writes them. */
#pragma once

#include "base/buffer.h"

/* In the order of the grammar's own table. */
typedef enum KeywordCategory {
    KEYWORD_UNRESERVED,
    KEYWORD_COLUMN_NAME,
    KEYWORD_FUNCTION_NAME,
    KEYWORD_RESERVED,
} KeywordCategory;

/* The grammar's keywords, in alphabetical order. NULL after the last. */
const char *keyword_at(size_t position, KeywordCategory *category);

/* In double quotes, unless the name reads as itself without. */
void identifier_format(Buffer *out, const char *name);
