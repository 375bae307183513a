/* A session's prepared statements. Each is its text and its types; the query cache has the plans.
 */
#pragma once

#include "sql/bind/bound.h"
#include "sql/parse/parse.h"

typedef struct Prepared {
    const char *name;
    Bytes text; /* as for parse_again */
    TypeIdList parameter_types;
    ColumnInfoList columns; /* of its result, when it was prepared */
    bool is_from_sql;       /* by PREPARE, and not by the protocol */
} Prepared;

typedef struct PreparedSet PreparedSet;

/* For all of a session's statements together, but for the unnamed one. */
enum {
    MAX_PREPARED_BYTES = 64 << 20,
    MAX_PREPARED_COUNT = 32768,
};

/* It lives in a child of `arena`. */
PreparedSet *prepared_set_create(Arena *arena);

/* NULL if there is none. What it gives stays valid until the set is next settled or rewound. */
const Prepared *prepared_find(const PreparedSet *set, const char *name);

/* The same, or else 26000. */
Error *prepared_require(const PreparedSet *set, Arena *arena, const char *name,
                        const Prepared **prepared);

/* Keeps one that the set has given valid, even once it is removed, until it is released. */
void prepared_hold(const Prepared *prepared);
void prepared_release(const Prepared *prepared);
size_t prepared_size(const Prepared *prepared);

typedef LIST(const Prepared *) PreparedList;

/* Those that have a name. They stay valid as what prepared_find gives does. */
PreparedList prepared_list(const PreparedSet *set, Arena *arena);

/* The tree of one that the set has given. NULL if its text has no statement. */
const Statement *prepared_statement(Runtime *runtime, const Prepared *prepared);

/* Copies it. 42P05 if the name is taken, and 54000 if the set is full. */
Error *prepared_add(PreparedSet *set, Arena *arena, const Prepared *prepared);

/*
 * The same for a caller that has the tree, or NULL for none, and so gives no text. The tree is in
 * `lent`, which the set takes back whatever the outcome.
 */
Arena *prepared_set_lend_arena(PreparedSet *set);
Error *prepared_add_parsed(PreparedSet *set, Arena *arena, const Prepared *prepared, Arena *lent,
                           const Statement *statement);

/* A NULL name removes all but the unnamed one. */
void prepared_remove(PreparedSet *set, const char *name);

/* How many names that, or a listing, would visit now. Some are of statements that are gone. */
size_t prepared_set_name_count(const PreparedSet *set);

/* A rollback undoes no change, but a retry must. A moment is good until the set is settled. */
size_t prepared_set_now(const PreparedSet *set);
void prepared_set_rewind(PreparedSet *set, size_t moment);

/* Frees what was removed, and makes this moment 0. */
void prepared_set_settle(PreparedSet *set);
