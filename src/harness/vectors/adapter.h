/* A program that answers vectors, a line at a time. One runs at a time. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "runtime/runtime.h"

/* Start one with `{.command = ..., .patience = ..., .unread = {.arena = arena}}`. */
typedef struct Adapter {
    char *const *command; /* ends with NULL */
    Nanoseconds patience; /* for one answer */
    pid_t process;        /* 0 unless it runs; it leads a process group */
    int input;
    int output;
    Buffer unread;
} Adapter;

/* Does nothing if it runs already. */
Error *adapter_start(Adapter *adapter, Arena *arena);

/*
 * Sends a line, and gives the next that is not blank, in the arena. An error says what the program
 * did instead, and is 57014 if it hung. The program has then been stopped.
 */
Error *adapter_ask(Adapter *adapter, Arena *arena, const char *request, Bytes *answer);

/* Ends its input, and kills what is left of its process group after the time given. */
void adapter_stop(Adapter *adapter, Nanoseconds grace);
