/* The fields of each message, by which the notation reads and writes it. For this folder only. */
#pragma once

#include "server/pgwire/message.h"

typedef enum FieldForm {
    FIELD_FORM_NONE,
    FIELD_FORM_TEXT,
    FIELD_FORM_REST, /* all the bytes that are left */
    FIELD_FORM_VALUE,
    FIELD_FORM_NUMBER,
    FIELD_FORM_LETTER,
    FIELD_FORM_VERSION,
    FIELD_FORM_CODE,  /* of a request that stands where a version would; not shown */
    FIELD_FORM_TEXTS, /* up to an empty one that is not a value */

    /* Lists that start with their count. */
    FIELD_FORM_TYPES,
    FIELD_FORM_FORMATS,
    FIELD_FORM_VALUES,

    /* Only in a server's messages. */
    FIELD_FORM_COLUMNS,
    FIELD_FORM_REPORT,
    FIELD_FORM_STEP,
    FIELD_FORM_HIDDEN, /* the rest, which differs from run to run */
    FIELD_FORM_FLAG,
} FieldForm;

typedef struct FieldShape {
    FieldForm form;
    const char *key; /* NULL if it is known by its position, and cannot be left out */
} FieldShape;

enum {
    MOST_FIELDS = 5
};

typedef struct MessageShape {
    const char *name;
    uint8_t kind;
    FieldShape fields[MOST_FIELDS + 1];
    int32_t code;
} MessageShape;

/* Each ends with one that has no name. */
extern const MessageShape request_shapes[];
extern const MessageShape reply_shapes[];
