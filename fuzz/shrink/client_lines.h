/* The statements of a `client`, each with its turn, so that an edit to one moves no other's. */
#pragma once

#include "fuzz/shrink/sketch.h"
#include "fuzz/shrink/tokens.h"
#include "harness/script/client_plans.h"

typedef struct ClientLine {
    const char *statement;
    Timing timing;
} ClientLine;

typedef LIST(ClientLine) ClientLineList;

/* None unless the block is a client. */
ClientLineList client_lines_read(Arena *arena, const Block *block);

/* Indents transactions, and writes a turn only where it changes. */
void client_lines_write(Arena *arena, Block *block, ClientLineList lines);

/* As stretches of lines. */
StretchList client_transactions(Arena *arena, ClientLineList lines);

/* A copy that lacks the stretch. */
ClientLineList client_lines_without(Arena *arena, ClientLineList lines, Stretch stretch);
