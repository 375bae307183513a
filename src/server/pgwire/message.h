/* The messages of PostgreSQL's protocol, as both of its sides read and write them. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum {
    LENGTH_BYTES = 4,                /* a length counts itself */
    HEADER_BYTES = 1 + LENGTH_BYTES, /* with the kind before it, in all but start-up packets */
    NULL_LENGTH = -1,
};

/* What a start-up packet begins with. */
enum {
    PROTOCOL_3_0 = 3 << 16,
    CANCEL_REQUEST = 1234 << 16 | 5678,
    SSL_REQUEST = 1234 << 16 | 5679,
    GSSENC_REQUEST = 1234 << 16 | 5680,
};

typedef enum FrontendKind {
    FRONTEND_START_UP = 0, /* its packets have no byte for a kind */
    FRONTEND_BIND = 'B',
    FRONTEND_CLOSE = 'C',
    FRONTEND_COPY_DATA = 'd',
    FRONTEND_COPY_DONE = 'c',
    FRONTEND_COPY_FAIL = 'f',
    FRONTEND_DESCRIBE = 'D',
    FRONTEND_EXECUTE = 'E',
    FRONTEND_FLUSH = 'H',
    FRONTEND_FUNCTION_CALL = 'F',
    FRONTEND_PARSE = 'P',
    FRONTEND_QUERY = 'Q',
    FRONTEND_SASL_RESPONSE = 'p',
    FRONTEND_SYNC = 'S',
    FRONTEND_TERMINATE = 'X',
} FrontendKind;

typedef enum BackendKind {
    BACKEND_AUTHENTICATION = 'R',
    BACKEND_BIND_COMPLETE = '2',
    BACKEND_CLOSE_COMPLETE = '3',
    BACKEND_COMMAND_COMPLETE = 'C',
    BACKEND_COPY_DATA = 'd',
    BACKEND_COPY_DONE = 'c',
    BACKEND_COPY_IN = 'G',
    BACKEND_COPY_OUT = 'H',
    BACKEND_DATA_ROW = 'D',
    BACKEND_EMPTY_QUERY = 'I',
    BACKEND_ERROR = 'E',
    BACKEND_KEY_DATA = 'K',
    BACKEND_NEGOTIATE_VERSION = 'v',
    BACKEND_NO_DATA = 'n',
    BACKEND_NOTICE = 'N',
    BACKEND_PARAMETER_DESCRIPTION = 't',
    BACKEND_PARAMETER_STATUS = 'S',
    BACKEND_PARSE_COMPLETE = '1',
    BACKEND_PORTAL_SUSPENDED = 's',
    BACKEND_READY_FOR_QUERY = 'Z',
    BACKEND_ROW_DESCRIPTION = 'T',
} BackendKind;

typedef enum AuthenticationStep {
    AUTHENTICATION_OK = 0,
    AUTHENTICATION_SASL = 10,
    AUTHENTICATION_SASL_CONTINUE = 11,
    AUTHENTICATION_SASL_FINAL = 12,
} AuthenticationStep;

/* What Describe and Close are about. */
enum {
    SUBJECT_STATEMENT = 'S',
    SUBJECT_PORTAL = 'P',
};

/*
 * A message that is being read, which borrows its bytes. Taking more than is there gives zeros and
 * empty texts, and message_finish then fails, so that one check serves all the fields.
 */
typedef struct Message {
    uint8_t kind;
    Bytes rest;
    bool is_overrun;
} Message;

Bytes message_take_bytes(Message *message, size_t size);
uint8_t message_take_byte(Message *message);
uint16_t message_take_16(Message *message);
int32_t message_take_32(Message *message);
const char *message_take_text(Message *message);

/* A length and so many bytes. The data is NULL for a null. */
Bytes message_take_value(Message *message);

/* 08P01 unless the fields that were taken are exactly those that it has. */
Error *message_finish(const Message *message, Arena *arena);

/* Leaves room for the length, and returns what message_end needs to fill it in. */
size_t message_begin(Buffer *out, uint8_t kind);
void message_end(Buffer *out, size_t start);

/* A message with no fields. */
void message_put_empty(Buffer *out, uint8_t kind);

void message_put_16(Buffer *out, int32_t number);
void message_put_32(Buffer *out, int64_t number);
void message_put_text(Buffer *out, const char *text);
void message_put_value(Buffer *out, Bytes value);

/* An ErrorResponse or a NoticeResponse. */
void message_put_report(Buffer *out, BackendKind kind, const char *severity, const Error *error);
