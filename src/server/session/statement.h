/* What each kind of statement needs, and what carries it out. */
#pragma once

#include "server/session/command.h"

/* The command borrows the statement. */
Command statement_command(const Statement *statement);

CommandList statement_commands(Arena *arena, StatementList statements);

/* Whether it is 25001 in a transaction block. */
bool statement_must_be_alone(const Statement *statement);
