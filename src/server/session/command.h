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
    const Statement *statement; /* to show as what the session is running, or NULL */
} Command;

typedef LIST(Command) CommandList;

typedef struct Call {
    CommandList commands;
    struct Recipient *recipient; /* or NULL */
    bool commits;                /* after the last command, unless BEGIN has opened a block */
} Call;

/* With a recipient, the result lacks the rows that have gone there. */
Error *command_run_call(Session *session, Arena *arena, const Call *call, StatementResult *result);

/* 25P02 unless the session's transaction accepts such a command. */
Error *command_check_status(const Session *session, Arena *arena, Access access);

/* For an error that comes before any command has run. It may be told twice. */
void command_fail(Session *session, const Error *error);

/* As session_execute. */
Error *command_run_all(Session *session, Arena *arena, CommandList commands,
                       StatementResult *result);
Error *command_run_one(Session *session, Arena *arena, Command command, StatementResult *result);
