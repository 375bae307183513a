/* The program: finds the command that the arguments name, and runs it. See spec/command-line.md. */
#pragma once

#include "base/error.h"
#include "base/version.h"

typedef enum ExitStatus {
    STATUS_ALL_HELD = 0,
    STATUS_SOMETHING_FAILED = 1,
    STATUS_WRONG_CALL = 2, /* or unreadable input, or output that cannot be written */
} ExitStatus;

typedef struct Invocation {
    const char *program; /* as it was typed, for commands that the user can paste */
    int argument_count;
    char **arguments; /* the command's name comes first */
} Invocation;

ExitStatus command_run(int argument_count, char **arguments);

/* Prints the error's message on standard error, and returns STATUS_WRONG_CALL. */
ExitStatus command_refuse(const Error *error);

/* The same for wrong arguments, which also points to the command's help. */
ExitStatus command_refuse_call(const char *command, const Error *error);
