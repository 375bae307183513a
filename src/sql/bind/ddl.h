/* Binds DDL: checks a statement against the catalog, and drafts its changes. Private. */
#pragma once

#include "sql/bind/binder.h"
#include "sql/bind/relation_name.h"
#include "sql/catalog/privileges.h"
#include "sql/parse/ddl.h"

/* The lookup finds drafted versions by their ids, but knows names only as they were. */
typedef struct Draft {
    Arena *arena;
    Binder *binder;
    Lookup *lookup;
    ObjectId role; /* the current one */
    Map changes;   /* of CatalogChange, by id */
    const Error *warning;
    TextList cascaded;     /* what CASCADE has dropped, described */
    BoundStatement *bound; /* for what the statement does beside its changes */
} Draft;

#define REFUSE(draft, sqlstate, ...) error_new((draft)->arena, sqlstate, __VA_ARGS__)

/* ddl.c */
Error *draft_create(Draft *draft, ObjectKind kind, ObjectId parent, const char *name,
                    ObjectId owner, Object **object);
Error *draft_take_id(const Draft *draft, ObjectId *id);
void draft_add(Draft *draft, const Object *created);

/* The object's next version, which is the same copy each time. */
Object *draft_edit(Draft *draft, const Object *object);

/* Made if there is none, with nothing changed. Its `after` is NULL once the object is dropped. */
CatalogChange *draft_change(Draft *draft, const Object *object);
bool draft_has_dropped(const Draft *draft, const Object *object);

void draft_notify(const Draft *draft, const char *message);

/* With IF [NOT] EXISTS, makes a notice of the error that there would be, and gives NULL. */
Error *draft_excuse(const Draft *draft, bool is_conditional, Error *error);

/* The error for a name that is taken or reserved, if it is. Any relation is OBJECT_TABLE here. */
Error *check_name_is_free(const Draft *draft, ObjectKind kind, ObjectId parent, const char *name);

/* A database, a schema or a role. With `may_be_missing` it may give NULL. */
Error *find_named(const Draft *draft, ObjectKind kind, const char *name, bool may_be_missing,
                  const Object **object);

/* The current role, if the name is absent. PUBLIC is no role. */
Error *find_role(const Draft *draft, RoleName name, const Object **role);

/* The relation of an ALTER, which the current role must own. With IF EXISTS there may be none. */
Error *find_altered_relation(const Draft *draft, const Ddl *ddl, FoundRelation *found);
Error *check_relation_ownership(const Draft *draft, const FoundRelation *found);

Error *check_current_database(const Draft *draft, Privileges needed);

/*
 * ddl_placement.c. Creates the statement's relation, unless IF NOT EXISTS finds its name taken.
 * Without that, the error for a taken name goes to `*taken`, for the caller to return in its turn.
 */
Error *draft_create_relation(Draft *draft, const Ddl *ddl, Object **object, Error **taken);

/* Where a relation goes. It may create the session's temporary schema, and change `*persistence`.
 */
Error *draft_find_schema(Draft *draft, TableName name, Persistence *persistence,
                         const Object **schema);

/* ddl_sequence.c. It leaves OWNED BY alone. */
Error *draft_set_sequence_options(Draft *draft, const Object *object,
                                  const SequenceOptions *options);

/* ddl_foreign_key.c: the last step of any draft. */
Error *draft_update_referrers(Draft *draft);

/* ddl_drop.c: drops the objects, and all that depends on them. */
Error *drop_with_dependents(Draft *draft, ObjectList objects);

/* The same, but unless it `cascades` nothing else may depend on them. NULL describes the objects.
 */
Error *drop_objects(Draft *draft, ObjectList objects, bool cascades, const char *description);

/* For the notice of a cascade. `part` is as in "constraint c on ", or empty. */
Error *note_cascade(Draft *draft, const char *part, const Object *object);
Error *report_dependents(const Draft *draft, const char *description);

/* grant_edit.c: the old owner's grants go to the new one. */
void transfer_ownership(Draft *draft, const Object *object, ObjectId owner);

typedef Error *DdlBinder(Draft *draft, const Ddl *ddl);

DdlBinder bind_create_database, bind_create_schema, bind_set_owner;           /* ddl_container.c */
DdlBinder bind_create_table, bind_create_table_as, bind_create_index;         /* ddl_table.c */
DdlBinder bind_create_sequence, bind_alter_sequence;                          /* ddl_sequence.c */
DdlBinder bind_alter_relation;                                                /* ddl_alter.c */
DdlBinder bind_create_view;                                                   /* ddl_view.c */
DdlBinder bind_rename, bind_rename_part, bind_set_schema;                     /* ddl_rename.c */
DdlBinder bind_drop, bind_truncate;                                           /* ddl_drop.c */
DdlBinder bind_create_role, bind_alter_role, bind_drop_role, bind_grant_role; /* ddl_role.c */
DdlBinder bind_grant;                                                         /* ddl_grant.c */
DdlBinder bind_comment, bind_column_comment, bind_constraint_comment;         /* ddl_comment.c */
