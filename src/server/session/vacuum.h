/* VACUUM, which collects old versions without waiting for the ranges to find that worth while. */
#pragma once

#include "server/session/execution.h"

Error *vacuum_run(const Execution *execution, const Statement *statement);
