/* SET, RESET and SHOW, and their forms as functions. */
#pragma once

#include "server/session/execution.h"
#include "server/session/setting_table.h"

Error *set_run(const Execution *execution, const Statement *statement);
Error *set_run_reset_all(const Execution *execution, const Statement *statement);
Error *set_run_show(const Execution *execution, const Statement *statement);

/* Sets it, to the value that RESET goes back to from now on. */
Error *set_starting_value(const Execution *execution, const char *name, const char *value);

/* That value, as SHOW gives it if the setting is listed. NULL if the client gave none. */
const char *setting_starting_value(const Execution *execution, const Setting *setting);
/* Everything but the user and the role. */
Error *set_reset_all(const Execution *execution, Settings *settings);

TextList show_column_names(Arena *arena, const Statement *show);

/* For the binder. It borrows the execution. */
SettingAccess setting_access(const Execution *execution, bool may_write);

/* Whether the client has asked not to hear of them. */
bool settings_hide_warnings(const Settings *settings);
bool settings_hide_notices(const Settings *settings);
