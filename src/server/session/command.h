/* Runs what a client asks for in one call, inside the session's transactions and with retries. */
#pragma once

#include "server/session/execution.h"

typedef enum Access {
    ACCESS_NONE,   /* needs no other node */
    ACCESS_ENDING, /* likewise, and is all that a failed transaction accepts */
    ACCESS_READ,
    ACCESS_WRITE,
} Access;

/* A statement, or something that is run as one. */
typedef struct Command {
    const char *tag;
    Access access;
    Work *work;
    void *context;
    /* If not NULL, called before each attempt to set a tag and an access that depend on the
     * session. */
    void (*refine)(struct Command *command, const Session *session);
} Command;

typedef LIST(Command) CommandList;

/* As session_execute. */
Error *command_run_all(Session *session, Arena *arena, CommandList commands,
                       StatementResult *result);
Error *command_run_one(Session *session, Arena *arena, Command command, StatementResult *result);
