#include "harness/wire/shapes.h"

/* clang-format off */

#define PLACED(form) {FIELD_FORM_##form, NULL}
#define KEYED(form, key) {FIELD_FORM_##form, key}
#define NO_FIELDS .fields = {PLACED(NONE)}

const MessageShape request_shapes[] = {
    {"SSLRequest", FRONTEND_START_UP, {PLACED(CODE)}, SSL_REQUEST},
    {"GSSENCRequest", FRONTEND_START_UP, {PLACED(CODE)}, GSSENC_REQUEST},
    {"CancelRequest", FRONTEND_START_UP, {PLACED(CODE), PLACED(NUMBER), PLACED(NUMBER)}, CANCEL_REQUEST},
    {"Startup", FRONTEND_START_UP, .fields = {KEYED(VERSION, "version"), PLACED(TEXTS)}},
    {"SASLResponse", FRONTEND_SASL_RESPONSE, .fields = {PLACED(REST)}},
    {"SASLInitialResponse", FRONTEND_SASL_RESPONSE, .fields = {PLACED(TEXT), PLACED(VALUE)}},
    {"Query", FRONTEND_QUERY, .fields = {PLACED(TEXT)}},
    {"Parse", FRONTEND_PARSE, .fields = {KEYED(TEXT, "name"), PLACED(TEXT), KEYED(TYPES, "types")}},
    {"Bind", FRONTEND_BIND, .fields = {KEYED(TEXT, "portal"), KEYED(TEXT, "statement"),
        KEYED(FORMATS, "formats"), KEYED(VALUES, "values"), KEYED(FORMATS, "results")}},
    {"Describe", FRONTEND_DESCRIBE, .fields = {PLACED(LETTER), KEYED(TEXT, "name")}},
    {"Execute", FRONTEND_EXECUTE, .fields = {KEYED(TEXT, "portal"), KEYED(NUMBER, "rows")}},
    {"Close", FRONTEND_CLOSE, .fields = {PLACED(LETTER), KEYED(TEXT, "name")}},
    {"Flush", FRONTEND_FLUSH, NO_FIELDS},
    {"Sync", FRONTEND_SYNC, NO_FIELDS},
    {"CopyData", FRONTEND_COPY_DATA, .fields = {PLACED(REST)}},
    {"CopyDone", FRONTEND_COPY_DONE, NO_FIELDS},
    {"CopyFail", FRONTEND_COPY_FAIL, .fields = {PLACED(TEXT)}},
    {"FunctionCall", FRONTEND_FUNCTION_CALL, .fields = {PLACED(REST)}},
    {"Terminate", FRONTEND_TERMINATE, NO_FIELDS},
    {0},
};

const MessageShape reply_shapes[] = {
    {"Authentication", BACKEND_AUTHENTICATION, .fields = {PLACED(STEP)}},
    {"NegotiateProtocolVersion", BACKEND_NEGOTIATE_VERSION,
        .fields = {PLACED(VERSION), PLACED(NUMBER), KEYED(REST, "options")}},
    {"BackendKeyData", BACKEND_KEY_DATA, .fields = {PLACED(HIDDEN)}},
    {"ParameterStatus", BACKEND_PARAMETER_STATUS, .fields = {PLACED(TEXT), PLACED(TEXT)}},
    {"ReadyForQuery", BACKEND_READY_FOR_QUERY, .fields = {PLACED(LETTER)}},
    {"ErrorResponse", BACKEND_ERROR, .fields = {PLACED(REPORT)}},
    {"NoticeResponse", BACKEND_NOTICE, .fields = {PLACED(REPORT)}},
    {"ParseComplete", BACKEND_PARSE_COMPLETE, NO_FIELDS},
    {"BindComplete", BACKEND_BIND_COMPLETE, NO_FIELDS},
    {"CloseComplete", BACKEND_CLOSE_COMPLETE, NO_FIELDS},
    {"ParameterDescription", BACKEND_PARAMETER_DESCRIPTION, .fields = {PLACED(TYPES)}},
    {"RowDescription", BACKEND_ROW_DESCRIPTION, .fields = {PLACED(COLUMNS)}},
    {"NoData", BACKEND_NO_DATA, NO_FIELDS},
    {"DataRow", BACKEND_DATA_ROW, .fields = {PLACED(VALUES)}},
    {"PortalSuspended", BACKEND_PORTAL_SUSPENDED, NO_FIELDS},
    {"CommandComplete", BACKEND_COMMAND_COMPLETE, .fields = {PLACED(TEXT)}},
    {"EmptyQueryResponse", BACKEND_EMPTY_QUERY, NO_FIELDS},
    {"CopyInResponse", BACKEND_COPY_IN, .fields = {PLACED(FLAG), PLACED(FORMATS)}},
    {"CopyOutResponse", BACKEND_COPY_OUT, .fields = {PLACED(FLAG), PLACED(FORMATS)}},
    {"CopyData", BACKEND_COPY_DATA, .fields = {PLACED(REST)}},
    {"CopyDone", BACKEND_COPY_DONE, NO_FIELDS},
    {0},
};
