/* What SET changes. Settings are copied by value, which is how a rollback undoes it. */
#pragma once

#include "dist/plan/recommend.h"
#include "sql/catalog/lookup.h"
#include "sql/parse/ast.h"
#include "sql/types/conventions.h"

typedef struct Characteristics {
    TransactionMode isolation; /* as asked for; every transaction runs serializable */
    bool is_read_only;
} Characteristics;

/* But for the identity, zeroed is the defaults. */
typedef struct Settings {
    Identity identity;
    bool has_distribution;
    DistributionMode distribution;
    Characteristics characteristics; /* that each transaction starts with */
    Conventions conventions;
} Settings;

/* `role` is the one that the statement names as the role to become, or NO_OBJECT. */
Error *settings_set(Settings *settings, Arena *arena, const Statement *set, ObjectId role);

void characteristics_set(Characteristics *characteristics, TransactionMode mode);
