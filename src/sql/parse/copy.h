/* COPY's own clauses. The statement has its `table` and `insert_columns`, or `inner`, and `where`.
 */
#pragma once

#include "sql/parse/ast.h"

typedef enum CopyFormat {
    COPY_TEXT,
    COPY_CSV,
    COPY_BINARY,
} CopyFormat;

typedef enum CopyHeader {
    HEADER_NONE,
    HEADER_PRESENT,
    HEADER_MATCH,
} CopyHeader;

/* The options agree with each other, and those left out have their defaults. */
typedef struct Copy {
    bool is_from;
    bool freezes;
    CopyFormat format;
    CopyHeader header;
    Bytes null;
    uint8_t delimiter;
    uint8_t quote; /* from here on, only for CSV */
    uint8_t escape;
    bool quotes_all;
    TextList force_quote;
    TextList force_not_null;
    TextList force_null;
} Copy;
