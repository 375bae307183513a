/* What SET changes. Settings are copied by value, which is how a rollback undoes it. */
#pragma once

#include "dist/flow/budget.h"
#include "dist/plan/recommend.h"
#include "runtime/runtime.h"
#include "sql/catalog/lookup.h"
#include "sql/opt/options.h"
#include "sql/parse/ast.h"
#include "sql/types/conventions.h"

typedef struct Characteristics {
    TransactionMode isolation; /* as asked for; every transaction runs serializable */
    bool is_read_only;
    bool is_deferrable; /* which asks that reading cannot fail, and it never does */
} Characteristics;

enum {
    SETTING_TEXT_BYTES = 4096
};

/* But for the identity, zeroed is the defaults. */
typedef struct Settings {
    Identity identity;
    bool has_role;           /* SET ROLE has named one */
    bool has_commit_actions; /* the session has made a table with ON COMMIT, which may be gone */
    bool has_distribution;
    DistributionMode distribution;
    RuleSet disabled_rules;
    Nanoseconds statement_timeout; /* 0 for none */
    MemorySettings memory;
    Characteristics characteristics; /* that each transaction starts with */
    Conventions conventions;
    char texts[SETTING_TEXT_BYTES]; /* names and values in turn, each ending with a zero. Last */
} Settings;

/* As an assignment, but it leaves out the unused room for texts, which is most of them. */
void settings_copy(Settings *to, const Settings *from);

/* For a setting that is kept as text. Names ignore case. NULL stands for no value. */
const char *settings_text(const Settings *settings, const char *name);

/* 54000 changes nothing. */
Error *settings_put_text(Settings *settings, Arena *arena, const char *name, const char *value);

/* Everything but the user and the role. A custom setting stays, with an empty value. */
void settings_reset(Settings *settings, Arena *arena);

/* Such as "app.tenant": one that SET makes up. */
bool setting_name_is_custom(const char *name);

void characteristics_set(Characteristics *characteristics, TransactionMode mode);
bool characteristics_have(Characteristics characteristics, TransactionMode mode);
