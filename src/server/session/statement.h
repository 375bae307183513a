/* What each kind of statement needs, and what carries it out. */
#pragma once

#include "server/session/command.h"

/* The command borrows the statement. */
Command statement_command(const Statement *statement);
