/* What each kind of statement needs, and what carries it out. */
#pragma once

#include "server/session/command.h"

/* The command borrows the statement. */
Command statement_command(const Statement *statement);

/* A command for each statement of the text. */
Error *statement_parse_commands(Session *session, Arena *arena, const char *sql,
                                CommandList *commands);

/* Whether it is 25001 in a transaction block. */
bool statement_must_be_alone(const Statement *statement);
