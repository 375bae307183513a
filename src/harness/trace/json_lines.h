/* Events as JSON, one object to a line. See spec/replay.md. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "harness/trace/chronicle.h"

void json_lines_write(Arena *arena, FILE *file, EntryList entries);

/* A number, or its digits as a string if JavaScript would round it. */
json_t *json_exact_integer(int64_t number);

/* Its fields all become text. The error gives only the cause. */
Error *json_line_read(Arena *arena, Bytes line, Event *event);
