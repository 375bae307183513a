#include "harness/trace/message_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "harness/trace/display.h"
#include "proto/error.pb-c.h"
#include "proto/range.pb-c.h"
#include "runtime/message.h"

enum {
    MOST_PARTS = 3, /* of a batch */
    LONGEST_ERROR = 80,
};

static void start_word(Buffer *out)
{
    if (out->size > 0 && !strchr(" (", out->data[out->size - 1]))
        buffer_append_byte(out, ' ');
}

static void append_name(Buffer *out, const char *name)
{
    start_word(out);
    for (; *name; name++)
        buffer_append_byte(out, *name == '_' ? '-' : (uint8_t)tolower((unsigned char)*name));
}

static void append_enum(Buffer *out, const ProtobufCEnumDescriptor *type, int value)
{
    const ProtobufCEnumValue *found = protobuf_c_enum_descriptor_get_value(type, value);
    const char *name = found ? found->name : "unknown";
    append_name(out, strncmp(name, "RANGE_", strlen("RANGE_")) ? name : name + strlen("RANGE_"));
}

static void append_flag(Buffer *out, const char *name, bool is_set)
{
    if (is_set)
        append_name(out, name);
}

static void append_number(Buffer *out, const char *name, uint64_t number)
{
    append_flag(out, name, number > 0);
    if (number > 0)
        buffer_format(out, "=%" PRIu64, number);
}

/* Whether the part at `position` of a batch is to be shown. */
static bool start_part(Buffer *out, size_t position, size_t count)
{
    if (position == MOST_PARTS && count > position)
        buffer_format(out, ", and %zu more", count - position);
    else if (position > 0 && position < count)
        buffer_append_text(out, ", ");
    return position < MIN(count, MOST_PARTS);
}

static void append_entries(Buffer *out, const RaftMessage *message)
{
    const RaftEntry *last = message->entries[message->n_entries - 1];
    buffer_format(out, " append %" PRIu64, message->entries[0]->index);
    if (message->n_entries > 1)
        buffer_format(out, "-%" PRIu64, last->index);
    const RangeCommand *command =
        message_unpack(out->arena, &range_command__descriptor, bytes_of_field(last->data));
    buffer_append_text(out, " (");
    if (command && command->write)
        append_enum(out, &range_operation__descriptor, (int)command->write->operation);
    else if (command && command->range)
        append_name(out, command->split_off ? "split" : command->absorbed ? "merge" : "descriptor");
    else
        append_name(out, "empty");
    buffer_append_byte(out, ')');
}

static void append_envelope(Buffer *out, const Envelope *envelope)
{
    const RaftMessage *message = envelope->message;
    buffer_format(out, "r%" PRIu64, envelope->range);
    if (envelope->kind != ENVELOPE__KIND__RAFT) {
        append_enum(out, &envelope__kind__descriptor, (int)envelope->kind);
        return;
    }
    if (message->snapshot) {
        buffer_format(out, " snapshot %" PRIu64, message->snapshot->index);
    } else if (message->n_entries > 0) {
        append_entries(out, message);
    } else if (message->kind == RAFT_MESSAGE__KIND__APPEND) {
        append_name(out, "confirm");
        append_number(out, "commit", message->commit);
    } else {
        append_enum(out, &raft_message__kind__descriptor, (int)message->kind);
        append_number(out, "index", message->index);
    }
    append_number(out, "term", message->term);
    append_flag(out, "refused", message->is_refused);
}

static void append_request(Buffer *out, const RangeRequest *request)
{
    append_enum(out, &range_operation__descriptor, (int)request->operation);
    size_t count = request->n_rows + request->n_spans;
    if (count > 0 && request->operation != RANGE_OPERATION__RANGE_TIMESTAMP) {
        Bytes key =
            bytes_of_field(request->n_rows ? request->rows[0]->key : request->spans[0]->start);
        buffer_format(out, " %s", display_key(out->arena, key));
    }
    if (count > 1)
        buffer_format(out, " +%zu", count - 1);
    append_number(out, "at", request->view ? request->view->timestamp : 0);
    append_number(out, "timestamp", request->timestamp);
}

static void append_response(Buffer *out, const RangeResponse *response)
{
    size_t start = out->size;
    append_flag(out, "refused", response->is_refused);
    append_number(out, "leader", response->is_refused ? response->leader : 0);
    append_number(out, "timestamp", response->timestamp);
    const Findings *findings = response->findings;
    if (findings) {
        append_number(out, "rows", findings->n_rows);
        append_number(out, "conflicts", findings->n_conflicts);
        append_flag(out, "outdated", findings->is_outdated);
        if (findings->n_rows > 0 && findings->resume_key.len > 0)
            buffer_format(out, " next=%s",
                          display_key(out->arena, bytes_of_field(findings->resume_key)));
    }
    append_flag(out, "ok", out->size == start);
}

static void append_error(Buffer *out, const ErrorMessage *message)
{
    const Error *error = error_from_message(out->arena, message);
    start_word(out);
    buffer_format(out, "%s: %s", error->sqlstate,
                  display_line(out->arena, bytes_of_text(error->message), LONGEST_ERROR));
}

static void append_fields(Buffer *out, const ProtobufCMessage *message, bool is_outermost);

static void append_field(Buffer *out, const ProtobufCFieldDescriptor *field, const void *value,
                         bool is_outermost)
{
    if (field->type == PROTOBUF_C_TYPE_ENUM) {
        append_enum(out, field->descriptor, *(const int *)value);
    } else if (field->type == PROTOBUF_C_TYPE_BOOL) {
        append_flag(out, field->name, *(const protobuf_c_boolean *)value);
    } else if (field->type == PROTOBUF_C_TYPE_UINT32) {
        append_number(out, field->name, *(const uint32_t *)value);
    } else if (field->type == PROTOBUF_C_TYPE_UINT64) {
        append_number(out, field->name, *(const uint64_t *)value);
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        append_flag(out, field->name, is_outermost && ((const ProtobufCBinaryData *)value)->len);
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        const ProtobufCMessage *part = *(ProtobufCMessage *const *)value;
        append_flag(out, field->name, part && is_outermost);
        if (part && part->descriptor == &error_message__descriptor)
            append_error(out, (const ErrorMessage *)part);
        else if (part && is_outermost)
            append_fields(out, part, false);
    }
}

/* For any message: the plain fields that are set, and those of its parts. */
static void append_fields(Buffer *out, const ProtobufCMessage *message, bool is_outermost)
{
    const uint8_t *base = (const uint8_t *)message;
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const void *quantifier = base + field->quantifier_offset;
        if (field->label == PROTOBUF_C_LABEL_REPEATED)
            append_number(out, field->name, *(const size_t *)quantifier);
        else if (!(field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) ||
                 *(const uint32_t *)quantifier == field->id)
            append_field(out, field, base + field->offset, is_outermost);
    }
}

void message_format(Buffer *out, const ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &envelope_batch__descriptor) {
        const EnvelopeBatch *batch = (const EnvelopeBatch *)message;
        for (size_t i = 0; start_part(out, i, batch->n_envelopes); i++)
            append_envelope(out, batch->envelopes[i]);
    } else if (type == &range_batch__descriptor) {
        const RangeBatch *batch = (const RangeBatch *)message;
        for (size_t i = 0; start_part(out, i, batch->n_requests); i++)
            append_request(out, batch->requests[i]);
    } else if (type == &range_batch_response__descriptor) {
        const RangeBatchResponse *batch = (const RangeBatchResponse *)message;
        for (size_t i = 0; start_part(out, i, batch->n_responses); i++)
            append_response(out, batch->responses[i]);
    } else if (type == &error_message__descriptor) {
        append_error(out, (const ErrorMessage *)message);
    } else if (type != &heartbeat__descriptor) {
        append_fields(out, message, true);
    }
}
