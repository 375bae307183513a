/* What the functions that read the catalog ask of their session. */
#pragma once

#include "sql/types/value.h"

typedef enum InquiryKind {
    INQUIRY_EXPRESSION, /* these four ask for SQL text */
    INQUIRY_CONSTRAINT,
    INQUIRY_INDEX,
    INQUIRY_VIEW,
    INQUIRY_ROLE_NAME,
    INQUIRY_CLASS_IS_VISIBLE,
    INQUIRY_TYPE_IS_VISIBLE,
    INQUIRY_IS_PUBLISHABLE,
    INQUIRY_SCHEMAS,
    INQUIRY_OWN_TEMPORARY,
    INQUIRY_OTHERS_TEMPORARY,
    INQUIRY_COMMENT,
    INQUIRY_SHARED_COMMENT,
    INQUIRY_COLUMN_COMMENT,
    INQUIRY_OWN_SIZE, /* these three read rows too */
    INQUIRY_INDEXES_SIZE,
    INQUIRY_TOTAL_SIZE,
    INQUIRY_ON_DATABASE, /* the rest ask about privileges */
    INQUIRY_ON_SCHEMA,
    INQUIRY_ON_TABLE,
    INQUIRY_ON_SEQUENCE,
    INQUIRY_ON_ANY_COLUMN,
    INQUIRY_ON_COLUMN,
    INQUIRY_ON_ROLE,
    INQUIRY_KIND_COUNT,
} InquiryKind;

enum {
    INQUIRY_MAX_ARGUMENTS = 4
};

/* One call, with arguments that are not null. Their types tell the overloads apart. */
typedef struct Inquiry {
    InquiryKind kind;
    size_t count;
    TypeId types[INQUIRY_MAX_ARGUMENTS];
    Value arguments[INQUIRY_MAX_ARGUMENTS];
} Inquiry;
