/*
 * A second, naive database that is told every statement of a run and what the engine did with it,
 * and says whether SQL permits that. It never touches the cluster. See spec/model.md.
 */
#pragma once

#include "harness/model/ruling.h"
#include "server/session/session.h"

typedef struct Model Model;
typedef struct ModelSession ModelSession;

/* That of a new cluster. It and its sessions live in `arena`. */
Model *model_create(Arena *arena);

/* NULL stands for the superuser, and for the first database. Borrows both names. */
ModelSession *model_open_session(Model *model, const char *user, const char *database);

/* How a text ended in the engine. */
typedef struct Report {
    const Error *error;
    const StatementResult *result;
    TransactionStatus status;
    bool was_in_doubt; /* its session never learned that it had committed, and so undid its SETs */
    Bytes copy_input;
} Report;

/*
 * Judges the text's statements, and then takes on their effects, as the engine has. The runtime
 * only lends the parser a stack. The ruling's explanation is in `arena`.
 */
Ruling model_judge(ModelSession *session, Runtime *runtime, Arena *arena, const char *sql,
                   Report report);

/* Takes on the effects of a session_load. It reads the rows only if that has succeeded. */
void model_follow_load(ModelSession *session, Arena *arena, const Load *load, Report report);

/* Takes on the effects of each EXPLAIN ANALYZE that a session_show of STAGE_PLAN has run. */
void model_follow_plan(ModelSession *session, Runtime *runtime, Arena *arena, const char *sql);

/* For what the engine has only bound or planned. */
void model_follow_status(ModelSession *session, TransactionStatus status);

/* Says that statements have run which the model was not told of. It decides nothing after that. */
void model_set_adrift(Model *model);

/* MODEL-32: the outcomes will be those of an engine that may have more, and plan otherwise. */
void model_judge_another_engine(Model *model);

/* While sessions run at the same time, what sequences give them is unknown. */
void model_set_contended(Model *model, bool is_contended);

/* From now on, rulings on rows say what leeway SQL leaves. That takes more trials. */
void model_seek_leeway(Model *model);

/* All that has been committed so far. It lasts as long as the model, but see sweep.h. */
typedef struct Database ModelVersion;
const ModelVersion *model_version(const Model *model);

/* Undoes later commits, and forgets that the model has gone adrift. Sequences stay as they are. */
void model_rewind(Model *model, const ModelVersion *version);

/* Gives the session's transaction this snapshot, unless it has one. */
void model_read_from(ModelSession *session, const ModelVersion *version);

/* As SQL names them: the lasting tables of the first database whose rows the model knows. */
TextList model_known_tables(const Model *model, Arena *arena);
