/* What the model keeps between statements. Private to this folder. */
#pragma once

#include "harness/model/model.h"
#include "harness/model/search.h"
#include "sql/bind/bind.h"

struct Model {
    Arena *arena;
    const Database *committed;
    LIST(const ModelSession *) sessions;
    DrawnList counters;
    bool is_adrift;
    bool is_contended;
    bool is_foreign; /* the engine is not Orrery */
    bool seeks_leeway;
};

/* The settings that can change a result. */
typedef struct ModelSettings {
    Identity identity;
    Conventions conventions;
    bool starts_read_only;
} ModelSettings;

typedef struct PreparedStatement {
    const char *name;
    const Statement *statement;
    TypeIdList parameter_types;
    BoundQuery described;
} PreparedStatement;

/* All that ROLLBACK TO brings back. */
typedef struct ModelSavepoint {
    const char *name;
    const Database *own; /* NULL if it was made before the snapshot was taken */
    bool is_read_only;
    ModelSettings settings;
    ModelSettings settings_after_commit;
} ModelSavepoint;

struct ModelSession {
    Model *model;
    const char *user;
    const char *database;
    bool has_logged_in;

    TransactionStatus status;
    bool is_read_only;
    ModelSettings settings;
    ModelSettings settings_after_commit;
    ModelSettings settings_after_rollback;
    const Database *snapshot; /* both NULL until a statement of the transaction needs data */
    const Database *own;
    LIST(ModelSavepoint) savepoints;

    LIST(PreparedStatement) prepared;
    Sequences sequences;        /* without the counters */
    IndexList cursor_sequences; /* those that the transaction's cursors may change */
};

/* One statement on its way through the model. */
typedef struct Step {
    ModelSession *session;
    Arena *arena;
    Arena *tree_arena; /* of the text's syntax trees, and of descriptors made from them */
    bool *keeps_trees; /* set if something lasting borrows from that */
    const Statement *statement;
    Observed observed;
    const char *command;
    bool is_alone;     /* outside BEGIN, and the only statement of its text */
    bool was_in_doubt; /* as in the Report */
    Reason reason;     /* set while binding, if the statement cannot be judged */
    Bytes copy_input;
} Step;

/* Each judges the step's statement, and makes its changes if the engine has. */
typedef Ruling StepFunction(Step *step);

/* statement.c */
StepFunction step_query, step_definition, step_prepare, step_deallocate, step_discard;
StepFunction step_explain, step_cursor;

/* Takes the transaction's snapshot if it has none. */
const Database *session_database(ModelSession *session);

/* Judges a bound query, write or definition, and makes its changes. */
Ruling step_bound(Step *step, const BoundStatement *bound);

/* load.c: for one that has succeeded. */
void step_load(Step *step, const Load *load);

/* savepoint.c */
StepFunction step_savepoint, step_release, step_rollback_to;

/* load.c. Of the rows that pass `filter`, if there is one. Without `rows`, the table becomes open.
 */
Ruling step_insert(Step *step, const Object *target, const ExprRows *rows, const Expr *filter);

/* copy.c */
Ruling step_copy_from(Step *step, const BoundStatement *bound);

/* settings.c */
StepFunction step_set, step_reset_all;
SettingAccess step_setting_access(Step *step);
void settings_restore_defaults(ModelSettings *settings);
