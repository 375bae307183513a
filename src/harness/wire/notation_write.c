/* From a message of either side to a line of the notation. */
#include "harness/wire/notation.h"
#include "harness/wire/shapes.h"
#include "sql/types/catalog_types.h"
#include "sql/types/scan.h"
#include "sql/types/value.h"

static bool is_readable(Arena *arena, Bytes word)
{
    for (size_t i = 0; i < word.size; i++) {
        uint8_t byte = word.data[i];
        if ((byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t') || byte == 0x7f)
            return false;
    }
    return !text_validate(arena, word);
}

static bool can_stand_bare(Bytes word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!is_letter(word.data[i]) && !is_digit(word.data[i]) && !strchr("_-.?", word.data[i]))
            return false;
    }
    return word.size > 0 && !word_is(word, "null") && !bytes_start_with(word, bytes_of_text("0x"));
}

static void write_quoted(Buffer *out, Bytes word)
{
    static const char specials[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < word.size; i++) {
        const char *special = strchr(specials, word.data[i]);
        if (special)
            buffer_format(out, "\\%c", letters[special - specials]);
        else
            buffer_append_byte(out, word.data[i]);
    }
    buffer_append_byte(out, '"');
}

void notation_write_word(Buffer *out, Bytes word)
{
    if (!word.data) {
        buffer_append_text(out, "NULL");
    } else if (!is_readable(out->arena, word)) {
        buffer_append_text(out, "0x");
        hex_format(out, word);
    } else if (can_stand_bare(word)) {
        buffer_append(out, word);
    } else {
        write_quoted(out, word);
    }
}

static void write_text(Buffer *out, const char *text)
{
    notation_write_word(out, bytes_of_text(text));
}

static void write_type(Buffer *out, uint32_t oid)
{
    TypeId type = type_with_oid(oid);
    if (type == TYPE_UNKNOWN)
        buffer_format(out, "%u", oid);
    else
        buffer_append_text(out, type_traits[type].catalog_name);
}

static void write_format(Buffer *out, uint16_t code)
{
    if (code > 1)
        buffer_format(out, "%u", code);
    else
        buffer_append_text(out, code ? "binary" : "text");
}

/* Leaves out the table that it comes from, and whatever is as usual. */
static void write_column(Buffer *out, Message *message)
{
    write_text(out, message_take_text(message));
    message_take_32(message);
    message_take_16(message);
    uint32_t oid = (uint32_t)message_take_32(message);
    int16_t size = (int16_t)message_take_16(message);
    int32_t modifier = message_take_32(message);
    buffer_append_byte(out, ':');
    write_type(out, oid);
    if (modifier != -1)
        buffer_format(out, ":%d", modifier);
    if (size != type_traits[type_with_oid(oid)].size)
        buffer_format(out, ":size=%d", size);
    if (message_take_16(message) != 0)
        buffer_append_text(out, ":binary");
}

static void write_list(Buffer *out, FieldForm form, Message *message)
{
    buffer_append_byte(out, '(');
    size_t count = message_take_16(message);
    for (size_t i = 0; i < count && !message->is_overrun; i++) {
        if (i > 0)
            buffer_append_byte(out, ' ');
        if (form == FIELD_FORM_TYPES)
            write_type(out, (uint32_t)message_take_32(message));
        else if (form == FIELD_FORM_FORMATS)
            write_format(out, message_take_16(message));
        else if (form == FIELD_FORM_COLUMNS)
            write_column(out, message);
        else
            notation_write_word(out, message_take_value(message));
    }
    buffer_append_byte(out, ')');
}

static void write_pairs(Buffer *out, Message *message)
{
    buffer_append_byte(out, '(');
    const char *separator = "";
    for (const char *name; *(name = message_take_text(message)); separator = " ") {
        buffer_append_text(out, separator);
        write_text(out, name);
        buffer_append_byte(out, ' ');
        write_text(out, message_take_text(message));
    }
    buffer_append_byte(out, ')');
}

static void write_report(Buffer *out, Message *message)
{
    const char *fields[UINT8_MAX + 1] = {['V'] = "?", ['C'] = "?", ['M'] = ""};
    for (uint8_t code; (code = message_take_byte(message));)
        fields[code] = message_take_text(message);
    write_text(out, fields['V']);
    buffer_append_byte(out, ' ');
    write_text(out, fields['C']);
    if (fields['P']) {
        buffer_append_text(out, " position=");
        write_text(out, fields['P']);
    }
    buffer_append_text(out, " message=");
    write_text(out, fields['M']);
    if (fields['W']) {
        buffer_append_text(out, " context=");
        write_text(out, fields['W']);
    }
}

static void write_step(Buffer *out, Message *message)
{
    int32_t step = message_take_32(message);
    buffer_append_text(out, step == AUTHENTICATION_OK              ? "Ok"
                            : step == AUTHENTICATION_SASL          ? "SASL"
                            : step == AUTHENTICATION_SASL_CONTINUE ? "SASLContinue"
                            : step == AUTHENTICATION_SASL_FINAL    ? "SASLFinal"
                                                                   : "other");
    for (const char *name; step == AUTHENTICATION_SASL && *(name = message_take_text(message));) {
        buffer_append_byte(out, ' ');
        write_text(out, name);
    }
    message_take_bytes(message, message->rest.size);
}

static void write_field(Buffer *out, FieldForm form, Message *message)
{
    switch (form) {
    case FIELD_FORM_TEXT:
        write_text(out, message_take_text(message));
        break;
    case FIELD_FORM_REST:
    case FIELD_FORM_LETTER:
        notation_write_word(
            out, message_take_bytes(message, form == FIELD_FORM_REST ? message->rest.size : 1));
        break;
    case FIELD_FORM_VALUE:
        notation_write_word(out, message_take_value(message));
        break;
    case FIELD_FORM_NUMBER:
        buffer_format(out, "%d", message_take_32(message));
        break;
    case FIELD_FORM_VERSION:
        buffer_format(out, "%u.", message_take_16(message));
        buffer_format(out, "%u", message_take_16(message));
        break;
    case FIELD_FORM_CODE:
    case FIELD_FORM_HIDDEN:
        message_take_bytes(message, form == FIELD_FORM_CODE ? sizeof(int32_t) : message->rest.size);
        break;
    case FIELD_FORM_TEXTS:
        write_pairs(out, message);
        break;
    case FIELD_FORM_REPORT:
        write_report(out, message);
        break;
    case FIELD_FORM_STEP:
        write_step(out, message);
        break;
    case FIELD_FORM_FLAG:
        write_format(out, message_take_byte(message));
        break;
    default:
        write_list(out, form, message);
    }
}

static bool is_default(FieldForm form, const char *text)
{
    if (form == FIELD_FORM_VERSION || form == FIELD_FORM_NUMBER)
        return strcmp(text, form == FIELD_FORM_VERSION ? "3.0" : "0") == 0;
    return strcmp(text, "\"\"") == 0 || strcmp(text, "()") == 0;
}

/* False if the message does not have that shape. */
static bool write_as(Buffer *out, const MessageShape *shape, Message message)
{
    if (shape->kind != message.kind)
        return false;
    buffer_append_text(out, shape->name);
    Buffer word = {.arena = out->arena};
    for (const FieldShape *field = shape->fields; field->form != FIELD_FORM_NONE; field++) {
        word.size = 0;
        write_field(&word, field->form, &message);
        if (field->key && !is_default(field->form, buffer_text(&word)))
            buffer_format(out, " %s=%s", field->key, buffer_text(&word));
        else if (!field->key && word.size > 0)
            buffer_format(out, " %s", buffer_text(&word));
    }
    return !message_finish(&message, out->arena);
}

static bool reads_as(Arena *arena, Bytes line, Bytes bytes)
{
    Buffer read = {.arena = arena};
    return !notation_read_request(arena, line, &read) && bytes_equal(buffer_bytes(&read), bytes);
}

/* WIRE-29 */
void notation_write_request(Buffer *out, Bytes bytes, bool is_start_up)
{
    bytes.data = bytes.size > 0 ? bytes.data : (const uint8_t *)"";
    Message message = {.rest = bytes};
    message.kind = is_start_up ? FRONTEND_START_UP : message_take_byte(&message);
    message_take_32(&message);
    size_t start = out->size;
    for (const MessageShape *shape = request_shapes; shape->name; shape++) {
        if (write_as(out, shape, message) &&
            reads_as(out->arena, (Bytes){out->data + start, out->size - start}, bytes))
            return;
        out->size = start;
    }
    buffer_append_text(out, "Bytes ");
    notation_write_word(out, bytes);
}

void notation_write_reply(Buffer *out, Message reply)
{
    size_t start = out->size;
    for (const MessageShape *shape = reply_shapes; shape->name; shape++) {
        if (write_as(out, shape, reply))
            return;
        out->size = start;
    }
    buffer_format(out, "Malformed %u ", reply.kind);
    notation_write_word(out, reply.rest);
}

bool take_reply(Bytes *bytes, Message *reply)
{
    if (bytes->size < HEADER_BYTES)
        return false;
    Message stream = {.rest = *bytes};
    uint8_t kind = message_take_byte(&stream);
    uint32_t length = (uint32_t)message_take_32(&stream);
    *reply = (Message){kind, .rest = message_take_bytes(&stream, length - LENGTH_BYTES)};
    if (!stream.is_overrun)
        *bytes = stream.rest;
    return !stream.is_overrun;
}
