#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

enum {
    SMALLEST_CAPACITY = 32,
    SHORT_TEXT_BYTES = 256, /* a longer one is formatted twice, first to measure it */
};

uint8_t *buffer_extend(Buffer *buffer, size_t size)
{
    if (!buffer->data || buffer->capacity - buffer->size < size) {
        size_t capacity = MAX(2 * buffer->capacity, buffer->size + size + SMALLEST_CAPACITY);
        uint8_t *data = arena_allocate_uninitialized(buffer->arena, capacity);
        if (buffer->data)
            memcpy(data, buffer->data, buffer->size);
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void buffer_append(Buffer *buffer, Bytes bytes)
{
    if (bytes.size > 0)
        memcpy(buffer_extend(buffer, bytes.size), bytes.data, bytes.size);
}

void buffer_append_byte(Buffer *buffer, uint8_t byte)
{
    *buffer_extend(buffer, 1) = byte;
}

void buffer_append_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, bytes_of_text(text));
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    ASSERT(format);
    char short_text[SHORT_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(short_text, sizeof short_text, format, arguments);
    va_end(arguments);
    ASSERT(length >= 0);

    char *text = (char *)buffer_extend(buffer, (size_t)length + 1);
    va_start(arguments, format);
    if (length < SHORT_TEXT_BYTES)
        memcpy(text, short_text, (size_t)length + 1);
    else
        (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->size--;
}

void buffer_indent(Buffer *buffer, size_t depth)
{
    memset(buffer_extend(buffer, 2 * depth), ' ', 2 * depth);
}

void buffer_append_quoted(Buffer *buffer, Bytes text, char quote)
{
    buffer_append_byte(buffer, (uint8_t)quote);
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == (uint8_t)quote)
            buffer_append_byte(buffer, (uint8_t)quote);
        buffer_append_byte(buffer, text.data[i]);
    }
    buffer_append_byte(buffer, (uint8_t)quote);
}

void buffer_append_big_endian(Buffer *buffer, uint64_t number, size_t size)
{
    uint8_t *data = buffer_extend(buffer, size);
    for (size_t i = size; i-- > 0; number >>= 8)
        data[i] = (uint8_t)number;
}

uint64_t big_endian_read(const uint8_t *data, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | data[i];
    return number;
}

Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer->data, buffer->size};
}

const char *buffer_text(Buffer *buffer)
{
    buffer_append_byte(buffer, '\0');
    buffer->size--;
    return (const char *)buffer->data;
}
