/* Any bytes as valid UTF-8 that a person can read. */
#pragma once

#include "base/buffer.h"
#include "runtime/event.h"

/* A byte that is not UTF-8, or is a control character but a tab or a line break, becomes \xHH. */
const char *display_text(Arena *arena, Bytes bytes);

/* The same for a string. Accepts NULL. */
const char *text_for_report(Arena *arena, const char *text);

/* The same on one line, cut with "..." after so many characters. */
const char *display_line(Arena *arena, Bytes bytes, size_t width);

/* As `table16/1/810a`: the part of the key space, and the rest in hex. */
const char *display_key(Arena *arena, Bytes key);

const char *display_hex(Arena *arena, Bytes bytes);
const char *display_field(Arena *arena, const EventField *field);

/* As `1.5ms`, to three digits. */
const char *display_duration(Arena *arena, Nanoseconds duration);
