/* Puts a setting's value where it takes effect, and reads it back. Private to this folder. */
#pragma once

#include "server/session/execution.h"
#include "server/session/setting_table.h"

typedef struct SettingChange {
    const Execution *execution;
    const Setting *setting;
    const char *value; /* in its normal form; NULL for the default */
    ObjectId role;     /* that the value names, if the setting takes one */
} SettingChange;

Error *setting_store(const SettingChange *change, Settings *settings);

/* As SHOW gives it. The text lasts as long as the execution's arena. */
Error *setting_fetch(const Execution *execution, const Setting *setting, const char **value);
