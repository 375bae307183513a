/* The functions that call back into their session: those of sequences, above all. */
#pragma once

#include "sql/expr/context.h"
#include "sql/expr/expr.h"

typedef struct SequenceState {
    int64_t last_value;
    bool is_called; /* else `last_value` is still to be given */
} SequenceState;

/* Defined in function_catalog.h. */
struct Inquiry;

/* Each row has a value for every column. */
typedef LIST(const Value *) SystemRows;

/* To any session of the cluster: cancel its statement, or else end it. */
typedef struct SessionSignal {
    int64_t process;
    bool terminates;
    int64_t timeout_ms; /* to wait for its end; 0 does not wait */
} SessionSignal;

typedef enum OrderKind {
    ORDER_ADD_NODE,
    ORDER_CRASH,
    ORDER_HEAL,
    ORDER_PARTITION,
    ORDER_RESTART,
} OrderKind;

/* To whoever runs a simulated cluster. */
typedef struct ClusterOrder {
    OrderKind kind;
    const char *function; /* that gives it */
    LIST(int64_t) nodes;
    int64_t duration_us; /* 0 lasts until it is healed */
} ClusterOrder;

typedef enum RangeOrderKind {
    ORDER_TO_SPLIT,
    ORDER_TO_MERGE,
    ORDER_TO_MOVE,
} RangeOrderKind;

typedef struct RangeOrder {
    RangeOrderKind action;
    Bytes index;  /* its name, or a table's for the primary one */
    Bytes value;  /* of its first key column, as text */
    int64_t node; /* to move to */
} RangeOrder;

/* Each may yield. A sequence is given by its id, and a name as SQL would spell it. */
struct SessionCalls {
    Error *(*find_sequence)(void *session, Arena *arena, Bytes name, uint32_t *sequence);

    /* An identity column needs no privilege on its sequence. */
    Error *(*take_values)(void *session, Arena *arena, uint32_t sequence, bool is_identity,
                          size_t count, int64_t *values);

    /* Sequence 0 is the one that was last taken from. */
    Error *(*current_value)(void *session, Arena *arena, uint32_t sequence, int64_t *value);
    Error *(*set_state)(void *session, Arena *arena, uint32_t sequence, SequenceState state);

    /* Checks no privilege. */
    Error *(*read_state)(void *session, Arena *arena, uint32_t sequence, SequenceState *state);

    /* These two give NULL for none. `which` is as in "current_user". */
    Error *(*name_owned_sequence)(void *session, Arena *arena, Bytes table, Bytes column,
                                  const char **name);
    Error *(*name_own)(void *session, Arena *arena, const char *which, const char **name);

    Error *(*find_own_process)(void *session, int64_t *process);
    Error *(*send_signal)(void *session, Arena *arena, SessionSignal signal, bool *has_worked);
    Error *(*give_order)(void *session, Arena *arena, ClusterOrder order, int64_t *answer);
    Error *(*sleep)(void *session, Arena *arena, int64_t duration_us);

    /* Gives the number of indexes that it has placed. */
    Error *(*scatter_table)(void *session, Arena *arena, Bytes table, int64_t piece_count,
                            int64_t *index_count);
    Error *(*order_range)(void *session, Arena *arena, RangeOrder order);

    void *session;

    /* The rest take `catalog`, which is one statement's. The rows last as long as that. */
    void *catalog;
    Error *(*read_system_rows)(void *catalog, Arena *arena, const char *relation,
                               const SystemRows **rows);
    Error *(*inquire)(void *catalog, Arena *arena, const struct Inquiry *inquiry, Value *answer);

    /* These two take the type of a reference. The first fails if nothing has the name. */
    Error *(*find_object)(void *catalog, Arena *arena, TypeId kind, Bytes name, uint32_t *oid);
    Error *(*name_object)(void *catalog, Arena *arena, TypeId kind, uint32_t oid,
                          const char **name);
};

/* Whether the function's first argument names a sequence. */
bool function_names_sequence(const Function *function);

/* A call of one of those, or of "next_identity", "last_value_of" or "is_called_of", by id. */
const Expr *expr_sequence_call(Arena *arena, const char *name, uint32_t sequence, ExprList others);
bool expr_is_sequence_call(const Expr *expr);

/* A call that gives one of the session's own names when it is evaluated. */
const Expr *expr_session_name(Arena *arena, const char *which);

/* Appends the sequences that it calls by id. Accepts NULL. */
void expr_add_sequences(Arena *arena, const Expr *expr, IndexList *sequences);

/* Whether it can be evaluated only on the gateway. Accepts NULL. */
bool expr_needs_session(const Expr *expr);

/* Whether two of their calls may be on one sequence, so that their order matters. */
bool exprs_share_sequence(Arena *arena, ExprList expressions);
