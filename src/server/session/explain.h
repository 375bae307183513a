/* EXPLAIN: a statement's plan, as rows of text. */
#pragma once

#include "server/session/execution.h"

Error *explain_run(const Execution *execution, const Statement *statement);

/* Only the text. With ANALYZE, this too runs the statement. */
Error *explain_format(const Execution *execution, const Statement *statement, Buffer *out);
