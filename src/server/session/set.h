/* SET, RESET and SHOW, and their forms as functions. */
#pragma once

#include "server/session/execution.h"

Error *set_run(const Execution *execution, const Statement *statement);
Error *set_run_reset_all(const Execution *execution, const Statement *statement);
Error *set_run_show(const Execution *execution, const Statement *statement);

/* For the binder. It borrows the execution. */
SettingAccess setting_access(const Execution *execution, bool may_write);

/* Whether the client has asked not to hear of warnings. */
bool settings_hide_warnings(const Settings *settings);
