/* What SET changes. Settings are copied by value, which is how a rollback undoes it. */
#pragma once

#include "dist/plan/recommend.h"
#include "sql/parse/ast.h"

typedef struct Characteristics {
    TransactionMode isolation; /* as asked for; every transaction runs serializable */
    bool is_read_only;
} Characteristics;

/* Zeroed is the defaults. */
typedef struct Settings {
    bool has_distribution;
    DistributionMode distribution;
    Characteristics characteristics; /* that each transaction starts with */
} Settings;

/* A NULL value is the default. */
Error *settings_set(Settings *settings, Arena *arena, const char *name, const char *value);

void characteristics_set(Characteristics *characteristics, TransactionMode mode);
