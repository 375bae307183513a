/* Holds a statement's writes to the foreign keys, and carries out their actions. */
#pragma once

#include "dist/exec/write_log.h"
#include "server/session/execution.h"

/*
 * Call once nothing of the statement reads any more: from here on its writes are visible. Uses up
 * the log.
 */
Error *foreign_keys_enforce(const Execution *execution, WriteLog *log);
